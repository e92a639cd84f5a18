eigenscope_library(run
    SOURCES
        checkpoints.cpp
        debiasing.cpp
        encoded_split.cpp
        execute.cpp
        importing.cpp
        interpolation.cpp
        lower_layers.cpp
        model_source.cpp
        penalty_watch.cpp
        probing.cpp
        pulse.cpp
        recorder.cpp
        rolling_window.cpp
        run_context.cpp
        training.cpp
    USES analysis base data hub spec store text train
    PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(eigenscope_run PRIVATE EIGENSCOPE_VERSION="${PROJECT_VERSION}")
