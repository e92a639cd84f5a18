#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "core/base/audience.hpp"
#include "core/launch/inference/inference.hpp"
#include "core/results/report/single_items.hpp"
#include "widgets/window/application.hpp"

#include <CLI/CLI.hpp>

namespace eigenscope::app {
namespace {

struct ShowOptions {
    std::string workspace;
    std::string study;
    std::string table;
    std::string figure;
    std::string task;
    bool map = false;
    bool texts = false;
    std::string pooling = "cls";
    results::VectorAddress address{.step = results::last_step};
};

void show_item(const ShowOptions& options) {
    const auto source = results::open_source(store::Workspace::open(options.workspace), options.study);
    if (options.map) {
        const std::string page =
            results::map_page(source, options.task, options.texts ? results::Texts::included : results::Texts::left_out,
                              terminal_progress());
        restrict_standard_output();
        print(page);
    } else if (!options.figure.empty()) {
        launch::Inference inference(source.cache->workspace());
        widgets::with_painter([&](const results::Painter& painter) {
            print(results::figure_json(source, options.figure, options.task, painter, inference.layer_provider(),
                                       terminal_progress()));
        });
    } else if (!options.table.empty()) {
        print(results::table_json(source, options.table, terminal_progress()));
    } else {
        print(results::item_names_json(source, terminal_progress()));
    }
}

void print_vectors(ShowOptions options) {
    const auto workspace = store::Workspace::open(options.workspace);
    options.address.run = workspace.find_run(options.address.run);
    options.address.pooling = spec::pooling_named(options.pooling);
    launch::Inference inference(workspace);
    print(results::vectors_message(results::open_source(workspace), options.address, inference.layer_provider(),
                                   terminal_progress()));
}

} // namespace

void add_show_commands(CLI::App& program) {
    const auto options = std::make_shared<ShowOptions>();
    auto& show =
        *program.add_subcommand("show", "Print one of a study's tables or figures as JSON, or list their names");
    show.add_option("WORKSPACE", options->workspace, "The workspace folder")->required();
    show.add_option("--study", options->study, "The name of the study; required if the workspace has several");
    auto* table =
        show.add_option("--table", options->table, "The name of a table to print, as HTML, Markdown, LaTeX and CSV");
    auto* figure =
        show.add_option("--figure", options->figure, "The name of a figure to print, as SVG with the plotted numbers")
            ->excludes(table);
    auto* map = show.add_flag("--map", options->map, "Print an interactive map of before and after, as a web page")
                    ->excludes(table)
                    ->excludes(figure);
    show.add_flag("--texts", options->texts, "Put the rows' texts into that page")->needs(map);
    show.add_option("--task", options->task, "The task to draw the figure or the map for, if the study has several")
        ->excludes(table);
    show.callback([options] { show_item(*options); });

    auto& vectors =
        *program.add_subcommand("vectors", "Print a run's embeddings: a line of JSON with the rows, then the vectors "
                                           "as binary float32");
    vectors.add_option("WORKSPACE", options->workspace, "The workspace folder")->required();
    vectors.add_option("ID", options->address.run, "The id of the run, or its first characters")->required();
    vectors
        .add_option("--step", options->address.step, "The training step of the snapshot to read (default: the latest)")
        ->check(CLI::NonNegativeNumber);
    vectors.add_option("--layer", options->address.layer, "The layer to read (default: the top layer)")
        ->check(CLI::NonNegativeNumber);
    vectors.add_option("--split", options->address.split, "The split whose rows to read")->capture_default_str();
    vectors.add_option("--pooling", options->pooling, "Which vectors to read: cls or mean")->capture_default_str();
    vectors.callback([options] { print_vectors(*options); });
}

} // namespace eigenscope::app
