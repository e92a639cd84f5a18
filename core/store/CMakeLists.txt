find_package(HighFive REQUIRED)

eigenscope_library(store
    SOURCES
        batch.cpp
        checkpoint.cpp
        control.cpp
        events.cpp
        file_lock.cpp
        hdf5.cpp
        json.cpp
        mirror.cpp
        rows.cpp
        run_folder.cpp
        run_record.cpp
        snapshot.cpp
        study_record.cpp
        workspace.cpp
    USES base spec
    PRIVATE HighFive::HighFive nlohmann_json::nlohmann_json)
