find_package(HighFive REQUIRED)
find_package(ZLIB REQUIRED)

eigenscope_library(store HEADERS optimised
    USES analysis base hub spec
    PRIVATE HighFive::HighFive nlohmann_json::nlohmann_json ZLIB::ZLIB)
# HDF5's definitions change the standard headers.
set_target_properties(eigenscope_store PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
