find_package(GTest REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(reference_folder ${PROJECT_BINARY_DIR}/reference)
add_custom_target(tests)

set(test_seconds 600)
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize=")
    set(test_seconds 1800)
endif()

# Where the tests look when they run. The GPU kit has its own copies, in its working folder.
if(EIGENSCOPE_KIT)
    set(test_references reference)
else()
    set(test_references ${reference_folder})
endif()

add_subdirectory(support/sanitizers)

# Test bodies are not worth optimising, and compile faster without it.
eigenscope_headers(test LEVEL -O0 LINKS GTest::gmock HEADERS <gmock/gmock.h> <nlohmann/json.hpp>)
if(EIGENSCOPE_WINDOW)
    find_package(Qt6 REQUIRED COMPONENTS Test Widgets)
    eigenscope_headers(qt_test LEVEL -O0 LINKS GTest::gmock Qt6::Widgets HEADERS <gmock/gmock.h> <QtWidgets>)
endif()

add_library(test_support STATIC support/fixtures.cpp)
eigenscope_defaults(test_support)
eigenscope_compile_with(test test_support)
target_link_libraries(test_support PUBLIC eigenscope_base GTest::gmock nlohmann_json::nlohmann_json)
target_compile_definitions(test_support PRIVATE EIGENSCOPE_REFERENCE_FOLDER="${test_references}")

# eigenscope_reference(<name> [DEPENDS <module>...])
# Runs reference/<name>.py, whose one argument is the folder to fill, whenever it or a module under DEPENDS changes.
function(eigenscope_reference name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DEPENDS")
    set(scripts ${name}.py ${arg_DEPENDS})
    list(TRANSFORM scripts PREPEND ${PROJECT_SOURCE_DIR}/tests/reference/)
    list(GET scripts 0 script)
    set(folder ${reference_folder}/${name})
    add_custom_command(
        OUTPUT ${folder}.done
        COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
        COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
        COMMAND ${CMAKE_COMMAND} -E env EIGENSCOPE_DATA=${EIGENSCOPE_DATA} ${EIGENSCOPE_PYTHON} -B ${script} ${folder}
        COMMAND ${CMAKE_COMMAND} -E touch ${folder}.done
        DEPENDS ${scripts}
        COMMENT "Computing the expected values of reference/${name}.py"
        VERBATIM)
    add_custom_target(reference_${name} DEPENDS ${folder}.done)
endfunction()

# eigenscope_test(<name> SOURCES <file>... LINKS <library>... [REFERENCES <name>...] [WINDOW])
# Makes the program <name>_tests. With WINDOW it has Qt, and a main function of its own.
function(eigenscope_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "WINDOW" "" "SOURCES;LINKS;REFERENCES")
    set(target ${name}_tests)
    add_executable(${target} ${arg_SOURCES})
    eigenscope_defaults(${target})
    target_link_libraries(${target} PRIVATE test_support ${arg_LINKS})
    if(arg_WINDOW)
        eigenscope_compile_with(qt_test ${target})
        target_link_libraries(${target} PRIVATE Qt6::Test)
    else()
        eigenscope_compile_with(test ${target})
        target_link_libraries(${target} PRIVATE GTest::gtest_main)
    endif()
    if(EIGENSCOPE_KIT)
        return()
    endif()
    foreach(reference IN LISTS arg_REFERENCES)
        add_dependencies(${target} reference_${reference})
    endforeach()
    add_dependencies(tests ${target})
    gtest_discover_tests(${target} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES
                         PROPERTIES TIMEOUT ${test_seconds})
endfunction()

set(folders base spec analysis store data text hub model train study results)
if(EIGENSCOPE_WINDOW)
    list(APPEND folders form widgets app python cluster faults)
endif()
foreach(folder IN LISTS folders ITEMS bench fuzz)
    add_subdirectory(${folder})
endforeach()
