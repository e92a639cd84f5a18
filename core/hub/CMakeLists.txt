pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(crypto REQUIRED IMPORTED_TARGET libcrypto)

eigenscope_library(hub
    SOURCES download.cpp http.cpp model.cpp model_hash.cpp repository.cpp settings.cpp sha256.cpp trainer_state.cpp
    USES base
    PRIVATE PkgConfig::curl PkgConfig::crypto nlohmann_json::nlohmann_json)
