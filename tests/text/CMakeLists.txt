eigenscope_reference(tokens DEPENDS described_tokenizers.py real_data.py)
eigenscope_test(text SOURCES reference_test.cpp tokenizer_test.cpp LINKS eigenscope_text REFERENCES tokens)
