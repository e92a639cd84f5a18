pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(expat REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(freexl REQUIRED IMPORTED_TARGET freexl)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-i18n icu-uc)
pkg_check_modules(parquet REQUIRED IMPORTED_TARGET parquet)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_package(tomlplusplus REQUIRED)

eigenscope_library(data
    SOURCES archive.cpp catalogue.cpp changes.cpp column_names.cpp column_profile.cpp columns.cpp decoding.cpp
            delimited_table.cpp dialect.cpp encoding.cpp header.cpp json_records.cpp json_table.cpp label_column.cpp
            label_file.cpp label_lists.cpp label_markers.cpp labels.cpp listing.cpp npy.cpp parquet_table.cpp reader.cpp
            recognition.cpp record_parser.cpp source.cpp splits.cpp task_files.cpp vector_file.cpp workbook_table.cpp
            xls.cpp xlsx.cpp
    USES base hub
    PRIVATE PkgConfig::archive PkgConfig::expat PkgConfig::freexl PkgConfig::icu PkgConfig::parquet PkgConfig::utf8proc
            nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
eigenscope_embed(eigenscope_data catalogue catalogue.toml)
