eigenscope_test(store SOURCES events_test.cpp outputs_test.cpp snapshot_test.cpp workspace_test.cpp LINKS eigenscope_store)
