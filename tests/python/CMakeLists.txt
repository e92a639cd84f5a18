# One process, since importing transformers takes longer than most of these tests.
add_test(NAME python.package
    COMMAND ${EIGENSCOPE_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python.package PROPERTIES
    TIMEOUT ${test_seconds}
    ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:$<TARGET_FILE_DIR:eigenscope>")
add_dependencies(tests eigenscope)
