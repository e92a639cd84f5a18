# What every target of the project shares.

function(eigenscope_defaults target)
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    target_compile_definitions(${target} PRIVATE QT_NO_KEYWORDS)
    # Designated initialisers leave the other fields at their defaults on purpose.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow=local -Wnon-virtual-dtor
                                             -Wno-missing-field-initializers)
endfunction()

# eigenscope_library(<folder> [SOURCES <file>...] [USES <folder>...] [PUBLIC <library>...] [PRIVATE <library>...])
# Makes the target eigenscope_<folder>, by default of every source below the folder. A file may include only from its
# own folder and those under USES.
function(eigenscope_library folder)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PUBLIC;PRIVATE")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.hpp)
    foreach(file IN LISTS files)
        file(STRINGS ${file} includes REGEX "^#include \"(core/|widgets/|app/)")
        foreach(include IN LISTS includes)
            string(REGEX REPLACE "^#include \"(core/|widgets/)?([a-z]+)/.*" "\\2" used "${include}")
            if(NOT used STREQUAL folder AND NOT used IN_LIST arg_USES)
                message(SEND_ERROR "${file}: ${folder} may not use ${used}; see docs/architecture.md")
            endif()
        endforeach()
    endforeach()
    if(NOT arg_SOURCES)
        set(arg_SOURCES ${files})
        list(FILTER arg_SOURCES INCLUDE REGEX "\\.cpp$")
    endif()

    list(TRANSFORM arg_USES PREPEND eigenscope_)
    add_library(eigenscope_${folder} STATIC ${arg_SOURCES})
    eigenscope_defaults(eigenscope_${folder})
    target_link_libraries(eigenscope_${folder} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# For a folder in which no time is spent. Light optimisation, shared units and precompiled headers make it compile far
# faster.
function(eigenscope_compile_quickly folder)
    if(NOT CMAKE_UNITY_BUILD)
        set_target_properties(eigenscope_${folder} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
    endif()
    target_compile_options(eigenscope_${folder} PRIVATE -O1)
    target_precompile_headers(eigenscope_${folder} PRIVATE
        <algorithm> <filesystem> <fmt/format.h> <functional> <map> <set> <stop_token> <variant> ${ARGN})
endfunction()

# Compiles a text file into the target, as `extern const char* const eigenscope::resources::<symbol>`. A relative path
# starts at resources/.
function(eigenscope_embed target symbol resource)
    cmake_path(ABSOLUTE_PATH resource BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/resources OUTPUT_VARIABLE path)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/resource_${symbol}.cpp)
    file(READ ${path} text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
namespace eigenscope::resources {
extern const char* const @symbol@;
const char* const @symbol@ = R"resource(@text@)resource";
}
]])
    set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
    target_sources(${target} PRIVATE ${source})
endfunction()
