find_program(PDFINFO pdfinfo REQUIRED)
find_program(PDFFONTS pdffonts REQUIRED)

eigenscope_test(widgets WINDOW
    SOURCES advice_test.cpp commands_test.cpp comparing_test.cpp explorer_test.cpp figure_test.cpp findings_test.cpp
            main.cpp maps_test.cpp mirror_test.cpp predicting_test.cpp robustness_test.cpp window_fixture.cpp
            workflow_test.cpp workspace_kinds_test.cpp
    LINKS eigenscope_window
    REFERENCES task_kinds workbench)
add_dependencies(widgets_tests eigenscope eigenscope-engine)
target_compile_definitions(widgets_tests PRIVATE EIGENSCOPE_PROGRAM="$<TARGET_FILE:eigenscope>" PDFINFO="${PDFINFO}"
                                                 PDFFONTS="${PDFFONTS}")
