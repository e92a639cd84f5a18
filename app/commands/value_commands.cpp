#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "core/results/tidy_values.hpp"

#include <CLI/CLI.hpp>

namespace eigenscope::app {
namespace {

struct ValueOptions {
    std::string workspace;
    results::ValueFilter filter;
};

void list_quantities() {
    for (const results::Quantity& quantity : results::quantities()) {
        constexpr std::array directions{"; higher is better", "; lower is better", ""};
        print(fmt::format("{} ({}{})\n  {}\n", quantity.name, quantity.title,
                          directions.at(static_cast<std::size_t>(quantity.better)), quantity.meaning));
    }
}

} // namespace

void add_value_commands(CLI::App& program) {
    const auto options = std::make_shared<ValueOptions>();
    auto& values = *program.add_subcommand("values", "Print every recorded value as tidy CSV");
    values.add_option("DIR", options->workspace, "The workspace")->required();
    for (const std::string column : results::value_keys) {
        const char* more = column == "step" ? ", or last" : column == "layer" ? ", or top" : "";
        values
            .add_option("--" + column, options->filter.kept[column],
                        fmt::format("Only this {}{}; may be repeated", column, more))
            ->allow_extra_args(false);
    }
    values.add_flag("--reported", options->filter.reported,
                    "Only the runs in tables, without settings that were not chosen");
    values.callback([options] {
        results::write_values(results::open_source(store::Workspace::open(options->workspace)), options->filter, print,
                              terminal_progress());
    });

    program.add_subcommand("quantities", "List the losses, scores and measures, and how to read each")
        ->callback(list_quantities);
}

} // namespace eigenscope::app
