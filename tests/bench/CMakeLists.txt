add_custom_target(benchmarks)

# eigenscope_bench(<name> LINKS <library>...)
# Makes the optimised program <name>_bench from <name>_bench.cpp. `lint` keeps it compiling.
function(eigenscope_bench name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINKS")
    add_executable(${name}_bench ${name}_bench.cpp)
    eigenscope_defaults(${name}_bench)
    target_link_libraries(${name}_bench PRIVATE ${arg_LINKS})
    add_dependencies(benchmarks ${name}_bench)
endfunction()

eigenscope_bench(load LINKS eigenscope_text test_support)
eigenscope_bench(power LINKS simulated_studies)
eigenscope_bench(direct_probe LINKS eigenscope_analysis)
eigenscope_bench(training LINKS eigenscope_train nlohmann_json::nlohmann_json)
if(EIGENSCOPE_WINDOW)
    eigenscope_bench(window LINKS eigenscope_window test_support Qt6::Test)
endif()
