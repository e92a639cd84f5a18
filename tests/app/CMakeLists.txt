eigenscope_test(app
    SOURCES command_line.cpp control_test.cpp demo_test.cpp models_test.cpp robustness_test.cpp studies_test.cpp text_commands_test.cpp
    LINKS eigenscope_study
    REFERENCES workbench)
add_dependencies(app_tests eigenscope)
target_compile_definitions(app_tests PRIVATE
    EIGENSCOPE_PROGRAM="$<TARGET_FILE:eigenscope>"
    EIGENSCOPE_PYTHON="${EIGENSCOPE_PYTHON}"
    EIGENSCOPE_SCRIPTS="${PROJECT_SOURCE_DIR}/tests/reference")
set_target_properties(app_tests PROPERTIES UNITY_BUILD ON)
