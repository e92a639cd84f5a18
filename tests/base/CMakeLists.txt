eigenscope_test(base SOURCES base_test.cpp LINKS eigenscope_base)
