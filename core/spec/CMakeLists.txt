eigenscope_library(spec
    SOURCES bias.cpp combinations.cpp config_file.cpp defaults.cpp method_parameters.cpp methods.cpp model_config.cpp
            parameter.cpp repina_parameters.cpp storage.cpp training.cpp
    USES base
    PRIVATE nlohmann_json::nlohmann_json)
