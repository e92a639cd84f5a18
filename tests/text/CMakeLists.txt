eigenscope_reference(tokens DEPENDS real_data.py)
eigenscope_test(text SOURCES reference_test.cpp tokenizer_test.cpp LINKS eigenscope_text REFERENCES tokens)
