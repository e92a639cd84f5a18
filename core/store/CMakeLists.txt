find_package(HighFive REQUIRED)
find_package(ZLIB REQUIRED)

eigenscope_library(store HEADERS optimised
    USES analysis base hub spec
    PRIVATE HighFive::HighFive nlohmann_json::nlohmann_json ZLIB::ZLIB)
