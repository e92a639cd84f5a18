eigenscope_test(store
    SOURCES events_test.cpp outputs_test.cpp run_record_test.cpp snapshot_test.cpp workspace_test.cpp
    LINKS eigenscope_evaluation eigenscope_store)
