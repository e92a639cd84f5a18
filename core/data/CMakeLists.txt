pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(expat REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(freexl REQUIRED IMPORTED_TARGET freexl)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-i18n icu-uc)
pkg_check_modules(parquet REQUIRED IMPORTED_TARGET parquet)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_package(tomlplusplus REQUIRED)

eigenscope_library(data HEADERS optimised
    USES base hub spec
    PRIVATE PkgConfig::archive PkgConfig::expat PkgConfig::freexl PkgConfig::icu PkgConfig::parquet PkgConfig::utf8proc
            nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
eigenscope_embed(eigenscope_data catalogue catalogue.toml)
