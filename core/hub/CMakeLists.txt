pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(crypto REQUIRED IMPORTED_TARGET libcrypto)

eigenscope_library(hub HEADERS light
    USES base spec
    PRIVATE PkgConfig::curl PkgConfig::crypto nlohmann_json::nlohmann_json)
