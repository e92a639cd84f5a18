pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(parquet REQUIRED IMPORTED_TARGET parquet)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_package(tomlplusplus REQUIRED)

eigenscope_library(data
    SOURCES archive.cpp catalogue.cpp changes.cpp column_names.cpp column_profile.cpp columns.cpp delimited_table.cpp dialect.cpp
            encoding.cpp header.cpp json_records.cpp json_table.cpp labels.cpp listing.cpp parquet_table.cpp reader.cpp
            recognition.cpp record_parser.cpp source.cpp splits.cpp task_files.cpp
    USES base hub
    PRIVATE PkgConfig::archive PkgConfig::parquet PkgConfig::utf8proc nlohmann_json::nlohmann_json
            tomlplusplus::tomlplusplus)
eigenscope_embed(eigenscope_data catalogue catalogue.toml)
