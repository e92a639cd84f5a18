eigenscope_test(spec SOURCES declarations_test.cpp model_config_test.cpp LINKS eigenscope_spec)
