find_package(Qt6 REQUIRED COMPONENTS Charts Svg Widgets)

add_subdirectory(form)

eigenscope_library(widgets
    SOURCES
        application.cpp
        figure/chart_layer.cpp
        figure/export.cpp
        figure/frame.cpp
        figure/labels.cpp
        figure/legend.cpp
        figure/look.cpp
        figure/page_setup.cpp
        figure/panel_painter.cpp
        figure/path_layer.cpp
        figure/scatter_painter.cpp
        figure/series_painter.cpp
        figure/ticks.cpp
        explore/colouring.cpp
        explore/contents.cpp
        explore/draw.cpp
        explore/draw_curve.cpp
        explore/draw_layers.cpp
        explore/draw_map.cpp
        explore/draw_spectrum.cpp
        explore/examples.cpp
        explore/later_runs.cpp
        explore/layouts.cpp
        explore/library.cpp
        explore/map_cache.cpp
        explore/measure_table.cpp
        explore/own_embeddings.cpp
        explore/quantities.cpp
        explore/recipe.cpp
        explore/report.cpp
        explore/run_details.cpp
        explore/scope.cpp
        explore/seeds.cpp
        explore/single_run.cpp
        views/controls.cpp
        views/export_dialog.cpp
        views/job.cpp
        views/legend_view.cpp
        views/map_view.cpp
        views/options.cpp
        views/panel_card.cpp
        views/panel_view.cpp
        views/readout.cpp
        views/recipe_editor.cpp
        views/result_table.cpp
        views/theme.cpp
        views/view_state.cpp
        pages/details_page.cpp
        pages/example_model.cpp
        pages/examples_pane.cpp
        pages/layers_page.cpp
        pages/map_controls.cpp
        pages/maps_page.cpp
        pages/measures_page.cpp
        pages/pane_settings.cpp
        pages/panel_page.cpp
        pages/results_page.cpp
        pages/training_page.cpp
        window/banner.cpp
        window/launch.cpp
        window/main_menus.cpp
        window/main_window.cpp
        window/mirror_bar.cpp
        window/run_control.cpp
        window/run_delegate.cpp
        window/run_list_model.cpp
        window/run_panel.cpp
        window/start_page.cpp
        window/timeline.cpp
        window/workspace_view.cpp
        robustness/challenge_pane.cpp
        robustness/probe_pane.cpp
        robustness/probing.cpp
        robustness/robustness_maps.cpp
        robustness/robustness_page.cpp
        robustness/label_colour.cpp
    USES analysis base data hub spec store study text
    PUBLIC Qt6::Widgets
    PRIVATE eigenscope_form Qt6::Charts Qt6::Svg nlohmann_json::nlohmann_json)
set_target_properties(eigenscope_widgets PROPERTIES AUTOMOC ON)
target_compile_definitions(eigenscope_widgets PRIVATE EIGENSCOPE_VERSION="${PROJECT_VERSION}")
# Run time goes to Qt and core/analysis. Light optimisation and shared units make this folder compile far faster.
if(NOT CMAKE_UNITY_BUILD)
    set_target_properties(eigenscope_widgets PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 9)
endif()
target_compile_options(eigenscope_widgets PRIVATE -O1)
target_precompile_headers(eigenscope_widgets PRIVATE <QtWidgets> <fmt/format.h> <filesystem> <map> <set> <stop_token>)

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(eigenscope_widgets widgets PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${icons} ${PROJECT_SOURCE_DIR}/resources/window.qss)
