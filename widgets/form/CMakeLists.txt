find_package(Qt6 REQUIRED COMPONENTS Widgets)

add_library(eigenscope_form STATIC
    binding.cpp
    card.cpp
    checker.cpp
    companion_list.cpp
    data_view.cpp
    dialogs.cpp
    disclosure.cpp
    downloads.cpp
    draft.cpp
    field.cpp
    field_grid.cpp
    file_bar.cpp
    import_list.cpp
    launch_panel.cpp
    method_card.cpp
    method_list.cpp
    model_list.cpp
    note.cpp
    parameter_fields.cpp
    place_fields.cpp
    saving.cpp
    split_list.cpp
    study_check.cpp
    study_editor.cpp
    study_form.cpp
    study_form_saving.cpp
    task_card.cpp
    task_check.cpp
    task_list.cpp)
eigenscope_defaults(eigenscope_form)
target_link_libraries(eigenscope_form PUBLIC eigenscope_study Qt6::Widgets)
# Nothing here is hot. Light optimisation and shared units make it compile far faster.
if(NOT CMAKE_UNITY_BUILD)
    set_target_properties(eigenscope_form PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 14)
endif()
target_compile_options(eigenscope_form PRIVATE -O1)
set_target_properties(eigenscope_form PROPERTIES AUTOMOC ON)
target_precompile_headers(eigenscope_form PRIVATE
    <QBoxLayout> <QComboBox> <QLabel> <QLineEdit> <QMenu> <QPushButton> <QToolButton> <fmt/format.h>
    <algorithm> <filesystem> <functional> <map> <optional> <stop_token> <variant>)
