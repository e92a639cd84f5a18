eigenscope_library(launch HEADERS light
    USES analysis base data evaluation hub spec store study text
    PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(eigenscope_launch PRIVATE EIGENSCOPE_VERSION="${PROJECT_VERSION}")
