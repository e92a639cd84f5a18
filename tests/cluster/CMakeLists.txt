# This module is loaded into Slurm's daemons, which may have no sanitizer runtime.
add_library(loopback_host MODULE loopback_host.cpp)
target_compile_options(loopback_host PRIVATE -fno-sanitize=all)
target_link_options(loopback_host PRIVATE -fno-sanitize=all)

# The window's tests launch on such a server too.
add_library(test_daemons STATIC daemons.cpp private_sshd.cpp)
eigenscope_defaults(test_daemons)
eigenscope_compile_with(test test_daemons)
target_link_libraries(test_daemons PUBLIC test_support)
target_link_libraries(widgets_tests PRIVATE test_daemons)

eigenscope_test(cluster
    SOURCES ../app/command_line.cpp install_test.cpp mirror_test.cpp mishaps_test.cpp on_slurm.cpp private_slurm.cpp
            server_test.cpp settings_test.cpp sites_test.cpp slurm_test.cpp
    LINKS eigenscope_launch eigenscope_results test_daemons
    REFERENCES workbench)
add_dependencies(cluster_tests eigenscope loopback_host)
target_compile_definitions(cluster_tests PRIVATE
    EIGENSCOPE_PROGRAM="$<TARGET_FILE:eigenscope>"
    EIGENSCOPE_BUILD_FOLDER="${PROJECT_BINARY_DIR}"
    EIGENSCOPE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
    EIGENSCOPE_CMAKE="${CMAKE_COMMAND}"
    LOOPBACK_HOST="$<TARGET_FILE:loopback_host>")
