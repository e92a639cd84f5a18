find_package(HDF5 REQUIRED COMPONENTS C)
find_package(Qt6 REQUIRED COMPONENTS Widgets)

# The injector is preloaded ahead of any sanitizer's runtime, so it cannot be built with a sanitizer.
add_library(fault_injector MODULE injector.cpp)
eigenscope_defaults(fault_injector)
target_compile_options(fault_injector PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(fault_injector PRIVATE -fno-sanitize=all)
target_link_libraries(fault_injector PRIVATE ${CMAKE_DL_LIBS})

add_executable(launching_window launching_window.cpp)
eigenscope_defaults(launching_window)
target_link_libraries(launching_window PRIVATE eigenscope_window Qt6::Widgets)

eigenscope_test(faults
    SOURCES ../app/command_line.cpp contents.cpp checksums_test.cpp damage_test.cpp disk_test.cpp faults.cpp
            formats_test.cpp kills_test.cpp memory_test.cpp migration_test.cpp names_test.cpp
            non_finite_test.cpp sharing_test.cpp signals_test.cpp
    LINKS eigenscope_launch eigenscope_results loopback_server HDF5::HDF5
    REFERENCES workbench)
add_dependencies(faults_tests eigenscope fault_injector launching_window)
target_compile_definitions(faults_tests PRIVATE
    EIGENSCOPE_PROGRAM="$<TARGET_FILE:eigenscope>"
    EIGENSCOPE_INJECTOR="$<TARGET_FILE:fault_injector>"
    EIGENSCOPE_WINDOW="$<TARGET_FILE:launching_window>"
    EIGENSCOPE_CMAKE="${CMAKE_COMMAND}"
    EIGENSCOPE_PYTHON="${EIGENSCOPE_PYTHON}"
    EIGENSCOPE_SOURCES="${PROJECT_SOURCE_DIR}")
# HDF5's definitions change the standard headers.
set_target_properties(faults_tests PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

eigenscope_test(threads SOURCES threads_test.cpp LINKS eigenscope_store eigenscope_terminal)
