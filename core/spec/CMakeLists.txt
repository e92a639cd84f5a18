eigenscope_library(spec
    SOURCES bias.cpp config_file.cpp method_parameters.cpp methods.cpp model_config.cpp parameter.cpp storage.cpp training.cpp
    USES base
    PRIVATE nlohmann_json::nlohmann_json)
