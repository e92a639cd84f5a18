eigenscope_reference(arrays)
eigenscope_reference(tables DEPENDS real_data.py)
eigenscope_test(data
    SOURCES advice_test.cpp catalogue_test.cpp embeddings_test.cpp formats_test.cpp label_forms_test.cpp
            labels_test.cpp missing_labels_test.cpp reader_test.cpp retrieval_test.cpp row_stream_test.cpp
            splits_test.cpp
    LINKS eigenscope_data loopback_server
    REFERENCES arrays tables)
