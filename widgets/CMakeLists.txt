find_package(Qt6 REQUIRED COMPONENTS Charts Svg Widgets)

foreach(folder IN ITEMS plot form pages window)
    add_subdirectory(${folder})
    eigenscope_compile_quickly(${folder} <QtWidgets>)
    # clang-tidy reads sources that were never built, so moc's output is not there to include.
    if(NOT EIGENSCOPE_LINT_ONLY)
        set_target_properties(eigenscope_${folder} PROPERTIES AUTOMOC ON)
    endif()
endforeach()
