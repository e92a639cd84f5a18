find_package(CLI11 REQUIRED)

# The terminal code that both programs share.
add_library(eigenscope_terminal STATIC completion.cpp terminal.cpp)
eigenscope_defaults(eigenscope_terminal)
target_link_libraries(eigenscope_terminal PUBLIC eigenscope_base CLI11::CLI11)
target_compile_definitions(eigenscope_terminal PUBLIC EIGENSCOPE_VERSION="${PROJECT_VERSION}")

add_executable(eigenscope
    main.cpp
    commands/analysis_commands.cpp
    commands/cluster_commands.cpp
    commands/data_commands.cpp
    commands/direct_probe_command.cpp
    commands/show_commands.cpp
    commands/model_commands.cpp
    commands/run_commands.cpp
    commands/study_commands.cpp
    commands/value_commands.cpp
    commands/window_commands.cpp)
eigenscope_defaults(eigenscope)
target_link_libraries(eigenscope PRIVATE eigenscope_terminal nlohmann_json::nlohmann_json)
if(EIGENSCOPE_WINDOW)
    find_package(Qt6 REQUIRED COMPONENTS Core)
    target_link_libraries(eigenscope PRIVATE eigenscope_window)
else()
    set(Qt6_VERSION none)
    target_sources(eigenscope PRIVATE without_window.cpp)
    target_link_libraries(eigenscope PRIVATE eigenscope_launch eigenscope_results)
endif()

add_executable(eigenscope-engine engine.cpp commands/doctor_command.cpp commands/record_command.cpp)
eigenscope_defaults(eigenscope-engine)
target_link_libraries(eigenscope-engine PRIVATE eigenscope_terminal eigenscope_record eigenscope_run)
add_dependencies(eigenscope eigenscope-engine)

set(compiler "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
set_source_files_properties(commands/doctor_command.cpp PROPERTIES COMPILE_DEFINITIONS
    "EIGENSCOPE_QT_VERSION=\"${Qt6_VERSION}\";EIGENSCOPE_COMPILER=\"${compiler}\"")

# Nearly all of the time to compile these goes into CLI11.
foreach(target IN ITEMS eigenscope eigenscope-engine eigenscope_terminal)
    target_compile_options(${target} PRIVATE -O1)
endforeach()
target_precompile_headers(eigenscope PRIVATE <CLI/CLI.hpp>)
