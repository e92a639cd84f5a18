# Few processes, since importing transformers takes longer than most of these tests.
set(pytest ${EIGENSCOPE_PYTHON} -B -m pytest -q -rs -p no:cacheprovider)
set(of_models ${CMAKE_CURRENT_SOURCE_DIR}/test_checkpoints.py ${CMAKE_CURRENT_SOURCE_DIR}/test_exports.py
    ${CMAKE_CURRENT_SOURCE_DIR}/test_sentence_models.py ${CMAKE_CURRENT_SOURCE_DIR}/test_pairs.py
    ${CMAKE_CURRENT_SOURCE_DIR}/test_pair_studies.py ${CMAKE_CURRENT_SOURCE_DIR}/test_compare.py)
list(TRANSFORM of_models PREPEND --ignore= OUTPUT_VARIABLE without_models)
add_test(NAME python.package COMMAND ${pytest} ${without_models} ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME python.models COMMAND ${pytest} ${of_models})
set_tests_properties(python.package python.models PROPERTIES
    TIMEOUT ${test_seconds}
    ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:$<TARGET_FILE_DIR:eigenscope>")
add_dependencies(tests eigenscope)
