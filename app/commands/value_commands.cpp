#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "core/results/findings/finding.hpp"
#include "core/results/query/tidy_values.hpp"
#include "core/results/wording/escaping.hpp"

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
        print(fmt::format("{} ({}{})\n", quantity.name, quantity.title,
                          directions.at(static_cast<std::size_t>(quantity.better))));
        print(wrapped("  ", quantity.meaning));
    }
}

struct FindingOptions {
    std::string workspace;
    std::string study;
    bool json = false;
    bool all = false;
};

void print_findings(const FindingOptions& options) {
    results::Source source = results::open_source(store::Workspace::open(options.workspace));
    const auto studies = results::studies_named(*source.contents, options.study);
    std::vector<results::Finding> findings;
    for (const store::StudyRecord* study : studies) {
        if (study->name != results::no_study) {
            source.selection = {study->name};
            std::ranges::move(results::findings_of(source,
                                                   options.all ? results::Differences::all : results::Differences::main,
                                                   terminal_progress()),
                              std::back_inserter(findings));
        }
    }
    std::ranges::stable_sort(findings, {}, &results::Finding::rank);
    if (options.json) {
        print(results::findings_json(findings));
        return;
    }
    print(results::findings_text(findings, studies.size() > 1));
    if (findings.empty()) {
        terminal_progress().note(std::string(results::no_findings));
    }
}

void add_findings_command(CLI::App& program) {
    const auto options = std::make_shared<FindingOptions>();
    auto& findings =
        *program.add_subcommand("findings", "State a study's main results in words, with how certain each is");
    findings.add_option("WORKSPACE", options->workspace, "The workspace folder")->required();
    findings.add_option("--study", options->study, "Report only on the study with this name (default: all studies)");
    findings.add_flag("--json", options->json, "Print the findings as a JSON list");
    findings.add_flag("--all", options->all,
                      "Compare the methods on every score and measure, and not only the main ones");
    findings.callback([options] { print_findings(*options); });
}

} // namespace

void add_value_commands(CLI::App& program) {
    add_findings_command(program);
    const auto options = std::make_shared<ValueOptions>();
    auto& values =
        *program.add_subcommand("values", "Print every recorded loss, score and measure as CSV, one value per row");
    values.add_option("WORKSPACE", options->workspace, "The workspace folder")->required();
    for (const std::string column : results::value_keys) {
        const char* more = column == "step" ? " (a number, or last)" : column == "layer" ? " (a number, or top)" : "";
        values
            .add_option("--" + column, options->filter.kept[column],
                        fmt::format("Print only the values with this {}{}; may be repeated", column, more))
            ->allow_extra_args(false);
    }
    values.add_flag("--reported", options->filter.reported,
                    "Print only the runs that tables report, leaving out grid settings that were not chosen");
    values.callback([options] {
        results::write_values(results::open_source(store::Workspace::open(options->workspace)), options->filter, print,
                              terminal_progress());
    });

    program.add_subcommand("quantities", "List the losses, scores and measures, and how to read each")
        ->callback(list_quantities);
}

} // namespace eigenscope::app
