# What every target of the project shares.

function(eigenscope_defaults target)
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    target_compile_definitions(${target} PRIVATE QT_NO_KEYWORDS)
    # Designated initialisers leave the other fields at their defaults on purpose.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow=local -Wnon-virtual-dtor
                                             -Wno-missing-field-initializers)
endfunction()

# eigenscope_headers(<name> LEVEL <flag> [LINKS <library>...] [HEADERS <header>...])
# Precompiles the standard library, fmt and HEADERS once, for all the targets that compile at that optimisation level.
function(eigenscope_headers name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "LEVEL" "LINKS;HEADERS")
    set(target ${name}_headers)
    file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
    eigenscope_defaults(${target})
    target_link_libraries(${target} PRIVATE fmt::fmt ${arg_LINKS})
    target_compile_options(${target} PRIVATE ${arg_LEVEL})
    if(arg_LEVEL STREQUAL "-O0")
        target_compile_options(${target} PRIVATE -U_FORTIFY_SOURCE)
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
    target_precompile_headers(${target} PRIVATE
        <algorithm> <array> <chrono> <cmath> <filesystem> <fstream> <functional> <map> <memory> <mutex> <numeric>
        <optional> <ranges> <set> <span> <stop_token> <thread> <unordered_map> <variant> <fmt/format.h> <fmt/ranges.h>
        ${arg_HEADERS})
endfunction()

# Compiles the target with the named precompiled headers and at their optimisation level, as a unity build. Most of the
# compiler's time goes into templates that every file instantiates again, and the files of one unit share that work.
function(eigenscope_compile_with headers target)
    target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:${headers}_headers,COMPILE_OPTIONS>)
    # The headers are compiled as a library's code is, and a program would otherwise get -fPIE.
    target_compile_options(${target} PRIVATE -fPIC)
    if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
        target_precompile_headers(${target} REUSE_FROM ${headers}_headers)
    endif()
    if(NOT CMAKE_UNITY_BUILD)
        # Units of equal size, and small enough that an edit is rebuilt in about half a minute.
        set(most_files 22)
        get_target_property(sources ${target} SOURCES)
        list(LENGTH sources files)
        math(EXPR units "(${files} + ${most_files} - 1) / ${most_files}")
        math(EXPR files_per_unit "(${files} + ${units} - 1) / ${units}")
        set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${files_per_unit})
    endif()
endfunction()

# eigenscope_library(<folder> HEADERS <name> [EXCEPT <regex>] [USES <folder>...] [PUBLIC <library>...]
#                    [PRIVATE <library>...] [ORDER <subfolder>...] [WITHOUT <header>...])
# Makes the target eigenscope_<folder> of every source below the folder whose path does not match EXCEPT. A file may
# include only from its own folder and those under USES, and none of the headers under WITHOUT. With ORDER, every file
# lies in one of those subfolders, and includes from none that is listed after its own.
function(eigenscope_library folder)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADERS;EXCEPT" "USES;PUBLIC;PRIVATE;ORDER;WITHOUT")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.hpp)
    foreach(file IN LISTS files)
        string(REGEX REPLACE ".*/([a-z]+)/[^/]*$" "\\1" subfolder ${file})
        list(FIND arg_ORDER ${subfolder} own_position)
        if(arg_ORDER AND own_position EQUAL -1)
            message(SEND_ERROR "${file} lies in none of the subfolders ${arg_ORDER}")
        endif()
        file(STRINGS ${file} includes REGEX "^#include \"(core/|widgets/|app/)")
        foreach(include IN LISTS includes)
            string(REGEX REPLACE "^#include \"(core/|widgets/)?([a-z]+)/.*" "\\2" used "${include}")
            if(NOT used STREQUAL folder AND NOT used IN_LIST arg_USES)
                message(SEND_ERROR "${file}: ${folder} may not use ${used}; see docs/developing/architecture.md")
            endif()
            string(REGEX REPLACE "^#include \"([^\"]*).*" "\\1" header "${include}")
            string(REGEX REPLACE ".*/([a-z]+)/[^/]*$" "\\1" subfolder ${header})
            list(FIND arg_ORDER ${subfolder} position)
            if(header IN_LIST arg_WITHOUT OR (used STREQUAL folder AND position GREATER own_position))
                message(SEND_ERROR "${file} may not include ${header}; see docs/developing/architecture.md")
            endif()
        endforeach()
    endforeach()
    list(FILTER files INCLUDE REGEX "\\.cpp$")
    if(arg_EXCEPT)
        list(FILTER files EXCLUDE REGEX "/${folder}/(${arg_EXCEPT})")
    endif()

    list(TRANSFORM arg_USES PREPEND eigenscope_)
    add_library(eigenscope_${folder} STATIC ${files})
    eigenscope_defaults(eigenscope_${folder})
    eigenscope_compile_with(${arg_HEADERS} eigenscope_${folder})
    target_link_libraries(eigenscope_${folder} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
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
