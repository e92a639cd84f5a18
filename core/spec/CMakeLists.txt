eigenscope_library(spec HEADERS light
    USES base
    PRIVATE nlohmann_json::nlohmann_json)
