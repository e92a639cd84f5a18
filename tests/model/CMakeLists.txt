eigenscope_reference(families DEPENDS streams.py tiny_models.py)
eigenscope_reference(checkpoints DEPENDS tiny_models.py)

add_library(engine_test_support STATIC emulated_gpu.cpp reference_case.cpp)
eigenscope_defaults(engine_test_support)
eigenscope_compile_with(test engine_test_support)
target_link_libraries(engine_test_support PUBLIC test_support eigenscope_train)
target_compile_definitions(engine_test_support PRIVATE EIGENSCOPE_PYTHON="${EIGENSCOPE_PYTHON}"
                                                       EIGENSCOPE_SCRIPT_FOLDER="${PROJECT_SOURCE_DIR}/tests/reference")

eigenscope_test(model SOURCES families_test.cpp formats_test.cpp gpu_kernels_test.cpp kernels_test.cpp products_test.cpp
    LINKS engine_test_support REFERENCES families checkpoints)
