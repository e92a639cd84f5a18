eigenscope_reference(trainers DEPENDS workbench.py)
eigenscope_test(app
    SOURCES advice_test.cpp command_line.cpp control_test.cpp demo_test.cpp doctor_test.cpp imports_test.cpp
            models_test.cpp privacy_test.cpp robustness_test.cpp studies_test.cpp text_commands_test.cpp user_files_test.cpp
            edits_test.cpp findings_test.cpp methods_test.cpp report_page_test.cpp values_test.cpp
            best_step_test.cpp cards_test.cpp head_pooling_test.cpp task_kinds_test.cpp workers_test.cpp
            kept_work_test.cpp stored_settings_test.cpp
    LINKS eigenscope_launch eigenscope_results loopback_server
    REFERENCES task_kinds trainers workbench)
add_library(mock_driver MODULE mock_driver.cpp)
eigenscope_defaults(mock_driver)
set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY mock_driver_folder)
add_library(mock_nvml SHARED mock_nvml.cpp)
eigenscope_defaults(mock_nvml)
set_target_properties(mock_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY mock_nvml_folder)
add_executable(mock_worker mock_worker.cpp)
eigenscope_defaults(mock_worker)
add_dependencies(app_tests eigenscope mock_driver mock_nvml mock_worker)
target_compile_definitions(app_tests PRIVATE
    EIGENSCOPE_PROGRAM="$<TARGET_FILE:eigenscope>"
    MOCK_DRIVER_FOLDER="$<TARGET_FILE_DIR:mock_driver>"
    MOCK_NVML="$<TARGET_FILE:mock_nvml>"
    MOCK_WORKER="$<TARGET_FILE:mock_worker>"
    EIGENSCOPE_PYTHON="${EIGENSCOPE_PYTHON}"
    EIGENSCOPE_SCRIPTS="${PROJECT_SOURCE_DIR}/tests/reference")
