find_package(HighFive REQUIRED)

eigenscope_library(store
    USES analysis base spec
    PRIVATE HighFive::HighFive nlohmann_json::nlohmann_json)
