find_package(Qt6 REQUIRED COMPONENTS Charts Svg Widgets)

eigenscope_headers(qt LEVEL ${EIGENSCOPE_LIGHT_LEVEL} LINKS Qt6::Widgets
                      HEADERS <QApplication> <QBoxLayout> <QComboBox> <QLabel> <QLineEdit> <QPainter> <QPushButton>)

foreach(folder IN ITEMS plot form pages window)
    add_subdirectory(${folder})
    # clang-tidy reads sources that were never built, so moc's output is not there to include.
    if(NOT EIGENSCOPE_LINT_ONLY)
        set_target_properties(eigenscope_${folder} PROPERTIES AUTOMOC ON)
    endif()
endforeach()
