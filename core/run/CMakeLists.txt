eigenscope_library(run HEADERS light
    USES analysis base data evaluation hub snapshot spec store text train
    PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(eigenscope_run PRIVATE EIGENSCOPE_VERSION="${PROJECT_VERSION}")
