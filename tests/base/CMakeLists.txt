eigenscope_test(base SOURCES audience_test.cpp base_test.cpp LINKS eigenscope_base)
