pkg_check_modules(crypto REQUIRED IMPORTED_TARGET libcrypto)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-i18n icu-uc)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

eigenscope_library(results HEADERS light
    USES analysis base data evaluation spec store
    ORDER wording display cache runs query recipes statistics tables figures examples findings report
    # Results only read. Whatever needs the engine goes through launch::Inference.
    WITHOUT core/base/process.hpp core/base/socket.hpp
    PRIVATE PkgConfig::crypto PkgConfig::icu PkgConfig::utf8proc nlohmann_json::nlohmann_json)
target_compile_definitions(eigenscope_results PRIVATE EIGENSCOPE_VERSION="${PROJECT_VERSION}")
eigenscope_embed(eigenscope_results report_style report.css)
eigenscope_embed(eigenscope_results map_style map.css)
eigenscope_embed(eigenscope_results map_script map.js)
