eigenscope_library(record HEADERS light
    USES analysis base data evaluation hub snapshot spec store study text
    PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(eigenscope_record PRIVATE EIGENSCOPE_VERSION="${PROJECT_VERSION}")
