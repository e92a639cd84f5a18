add_library(loopback_server STATIC loopback_server.cpp)
eigenscope_defaults(loopback_server)
target_link_libraries(loopback_server PUBLIC eigenscope_base)

eigenscope_test(hub SOURCES download_test.cpp model_hash_test.cpp model_test.cpp LINKS eigenscope_hub loopback_server)
