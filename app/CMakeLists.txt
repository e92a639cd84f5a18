find_package(CLI11 REQUIRED)

# The terminal code that both programs share.
add_library(eigenscope_terminal STATIC cli11.cpp terminal.cpp)
eigenscope_defaults(eigenscope_terminal)
target_link_libraries(eigenscope_terminal PUBLIC eigenscope_base CLI11::CLI11)
target_compile_definitions(eigenscope_terminal PUBLIC CLI11_COMPILE EIGENSCOPE_VERSION="${PROJECT_VERSION}")

add_executable(eigenscope
    main.cpp
    reference_tables.cpp
    commands/analysis_commands.cpp
    commands/cluster_commands.cpp
    commands/compare_command.cpp
    commands/completion_command.cpp
    commands/data_commands.cpp
    commands/direct_probe_command.cpp
    commands/launching.cpp
    commands/show_commands.cpp
    commands/model_commands.cpp
    commands/model_options.cpp
    commands/record_command.cpp
    commands/reference_command.cpp
    commands/run_commands.cpp
    commands/study_commands.cpp
    commands/value_commands.cpp
    commands/window_commands.cpp)
eigenscope_defaults(eigenscope)
target_link_libraries(eigenscope PRIVATE eigenscope_terminal eigenscope_record nlohmann_json::nlohmann_json)
if(EIGENSCOPE_WINDOW)
    find_package(Qt6 REQUIRED COMPONENTS Core)
    target_link_libraries(eigenscope PRIVATE eigenscope_window)
else()
    set(Qt6_VERSION none)
    target_sources(eigenscope PRIVATE without_window.cpp)
    target_link_libraries(eigenscope PRIVATE eigenscope_launch eigenscope_results)
endif()

add_executable(eigenscope-engine engine.cpp commands/doctor_command.cpp commands/model_options.cpp
                                 commands/trace_command.cpp)
eigenscope_defaults(eigenscope-engine)
target_link_libraries(eigenscope-engine PRIVATE eigenscope_terminal eigenscope_results eigenscope_run eigenscope_study)
add_dependencies(eigenscope eigenscope-engine)

set(compiler "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_compile_definitions(eigenscope-engine PRIVATE EIGENSCOPE_QT_VERSION="${Qt6_VERSION}"
                                                     EIGENSCOPE_COMPILER="${compiler}")

foreach(target IN ITEMS eigenscope eigenscope-engine eigenscope_terminal)
    eigenscope_compile_with(light ${target})
endforeach()
