eigenscope_library(launch
    USES analysis base data hub spec store study text
    PRIVATE nlohmann_json::nlohmann_json)
eigenscope_compile_quickly(launch)
target_compile_definitions(eigenscope_launch PRIVATE EIGENSCOPE_VERSION="${PROJECT_VERSION}")
