eigenscope_reference(workbench)
eigenscope_reference(inference)
eigenscope_test(study
    SOURCES challenge_test.cpp groups_test.cpp inference_test.cpp plan_test.cpp reporter_test.cpp
            retention_plan_test.cpp schedule_test.cpp study_file_test.cpp
    LINKS eigenscope_launch eigenscope_results
    REFERENCES inference workbench)
target_compile_definitions(study_tests PRIVATE EIGENSCOPE_PUBLISHED_STUDIES="${PROJECT_SOURCE_DIR}/docs/published")
