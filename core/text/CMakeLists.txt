pkg_check_modules(crypto REQUIRED IMPORTED_TARGET libcrypto)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-i18n icu-uc)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_library(sentencepiece_library sentencepiece REQUIRED)

eigenscope_library(text HEADERS optimised
    USES base spec data hub
    PRIVATE PkgConfig::crypto PkgConfig::icu PkgConfig::pcre2 PkgConfig::utf8proc ${sentencepiece_library}
            nlohmann_json::nlohmann_json)
