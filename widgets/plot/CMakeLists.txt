eigenscope_library(plot HEADERS qt
    USES analysis base results store
    PUBLIC Qt6::Widgets
    PRIVATE Qt6::Charts Qt6::Svg)
target_compile_definitions(eigenscope_plot PRIVATE EIGENSCOPE_VERSION="${PROJECT_VERSION}")

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(eigenscope_plot widgets PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${icons} ${PROJECT_SOURCE_DIR}/resources/window.qss)
