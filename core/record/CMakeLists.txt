eigenscope_library(record
    USES analysis base data hub run spec store study text
    PRIVATE nlohmann_json::nlohmann_json)
eigenscope_compile_quickly(record)
target_compile_definitions(eigenscope_record PRIVATE EIGENSCOPE_VERSION="${PROJECT_VERSION}")
