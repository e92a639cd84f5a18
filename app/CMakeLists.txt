find_package(CLI11 REQUIRED)

# What both programs need to talk to a terminal.
add_library(eigenscope_terminal STATIC terminal.cpp)
eigenscope_defaults(eigenscope_terminal)
target_link_libraries(eigenscope_terminal PUBLIC eigenscope_base CLI11::CLI11)
target_compile_definitions(eigenscope_terminal PUBLIC EIGENSCOPE_VERSION="${PROJECT_VERSION}")

add_executable(eigenscope
    main.cpp
    commands/analysis_commands.cpp
    commands/data_commands.cpp
    commands/window_commands.cpp)
eigenscope_defaults(eigenscope)
target_link_libraries(eigenscope PRIVATE eigenscope_terminal nlohmann_json::nlohmann_json)
foreach(folder IN ITEMS analysis store data text hub study widgets)
    target_link_libraries(eigenscope PRIVATE $<TARGET_NAME_IF_EXISTS:eigenscope_${folder}>)
endforeach()
