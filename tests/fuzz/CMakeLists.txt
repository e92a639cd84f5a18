add_custom_target(fuzzers)

add_library(fuzz_driver STATIC driver.cpp mutation.cpp)
eigenscope_defaults(fuzz_driver)
target_link_libraries(fuzz_driver PUBLIC test_support)

# eigenscope_fuzz(<name> LINKS <library>... PARSERS <file>... [REFERENCES <name>...])
# Makes <name>_fuzz from <name>_fuzz.cpp, which `packaging/dev fuzz` runs. In a sanitizer build the PARSERS, given from
# the repository's root, are compiled once more with coverage, which guides the search:
#   packaging/dev --preset address fuzz --seconds 60
function(eigenscope_fuzz name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINKS;PARSERS;REFERENCES")
    set(target ${name}_fuzz)
    add_executable(${target} ${target}.cpp)
    eigenscope_defaults(${target})
    target_link_libraries(${target} PRIVATE fuzz_driver ${arg_LINKS})
    if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize=address")
        list(TRANSFORM arg_PARSERS PREPEND ${PROJECT_SOURCE_DIR}/)
        target_sources(${target} PRIVATE ${arg_PARSERS})
        target_compile_options(${target} PRIVATE -fsanitize-coverage=trace-pc)
        # The libraries are unity builds, whose objects bring the parsers in a second time. The first copy wins.
        target_link_options(${target} PRIVATE LINKER:--allow-multiple-definition)
        target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    endif()
    foreach(reference IN LISTS arg_REFERENCES)
        add_dependencies(${target} reference_${reference})
    endforeach()
    add_dependencies(fuzzers ${target})
endfunction()

eigenscope_fuzz(table
    LINKS eigenscope_data
    PARSERS core/data/columns.cpp core/data/formats/delimited_table.cpp core/data/formats/dialect.cpp core/data/formats/decoding.cpp
            core/data/formats/encoding.cpp core/data/labels/label_column.cpp core/data/labels/label_lists.cpp core/data/labels/label_markers.cpp
            core/data/header.cpp core/data/formats/json_records.cpp core/data/formats/json_table.cpp core/data/reader.cpp
            core/data/formats/recognition.cpp core/data/formats/record_parser.cpp)
eigenscope_fuzz(safetensors
    LINKS eigenscope_weight_files
    PARSERS core/model/formats/safetensors.cpp core/model/formats/stored_tensor.cpp
    REFERENCES families)
eigenscope_fuzz(pickle
    LINKS eigenscope_weight_files
    PARSERS core/model/formats/pickle.cpp core/model/formats/stored_tensor.cpp core/model/formats/torch_file.cpp
            core/model/formats/zip_directory.cpp
    REFERENCES families)

eigenscope_fuzz(npy LINKS eigenscope_data PARSERS core/data/formats/npy.cpp REFERENCES arrays)
