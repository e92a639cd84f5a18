eigenscope_library(window HEADERS qt USES base evaluation form launch pages plot results spec store study)
target_compile_definitions(eigenscope_window PRIVATE EIGENSCOPE_VERSION="${PROJECT_VERSION}")
