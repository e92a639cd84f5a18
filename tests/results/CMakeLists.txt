eigenscope_test(results
    SOURCES examples_test.cpp lists_test.cpp query_test.cpp tables_test.cpp time_left_test.cpp vocabulary_test.cpp
            retention_curve_test.cpp
            declared_test.cpp differences_test.cpp methods_paragraph_test.cpp advice_test.cpp retention_test.cpp
    LINKS eigenscope_results)
