#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "core/base/strings.hpp"
#include "core/spec/methods.hpp"
#include "core/study/demo.hpp"
#include "core/study/estimate.hpp"
#include "core/study/queue.hpp"
#include "core/study/results.hpp"
#include "core/study/split_export.hpp"
#include "core/study/templates.hpp"
#include "widgets/application.hpp"

#include <CLI/CLI.hpp>

#include <memory>

namespace eigenscope::app {
namespace {

struct StudyArguments {
    std::string file;
    std::string folder;
    std::string name;
    std::optional<std::int64_t> jobs;
    bool dry_run = false;
    bool headless = false;
};

void run_study_file(const StudyArguments& arguments) {
    auto progress = terminal_progress();
    auto study = study::read_study_file(arguments.file);
    study.jobs = arguments.jobs ? arguments.jobs : study.jobs;
    auto plan = study::make_plan(study, progress);
    // Without a workspace no run can be finished already, so a dry run needs no download.
    if (!arguments.dry_run || store::Workspace::exists(arguments.folder)) {
        study::fetch_weights(plan, progress);
    }
    const auto estimate = study::estimate_of(plan, arguments.folder);
    const auto summary = fmt::format("{}: {}", study.name, estimate.text());
    arguments.dry_run ? print(summary + '\n') : progress.note(summary);
    if (!estimate.obstacle.empty()) {
        throw InputError("{}", estimate.obstacle);
    }
    if (arguments.dry_run) {
        return;
    }

    progress.stop = stop_on_signals();
    study::Outcome outcome;
    try {
        outcome = study::run_study(plan, arguments.folder, study::engine_program(), progress);
    } catch (const Cancelled&) {
        throw std::runtime_error("interrupted; the same command continues from the checkpoints");
    }
    const auto workspace = store::Workspace::open(arguments.folder);
    if (const auto results = study::results_of(workspace, *workspace.read_study(study.name)); !results.tables.empty()) {
        print(study::to_markdown(results.tables.front()));
    }
    if (outcome.broken > 0) {
        throw std::runtime_error(
            fmt::format("{} did not finish; `eigenscope runs` gives the causes", counted(outcome.broken, "run")));
    }
}

void run_demo(StudyArguments arguments) {
    if (arguments.folder.empty()) {
        arguments.folder = user_cache_folder() / "eigenscope" / "demo";
    }
    if (!arguments.headless && widgets::has_display()) {
        widgets::show_window({.workspace = arguments.folder, .start_demo = true});
        return;
    }
    const auto workspace = store::Workspace::create(arguments.folder);
    arguments.file = study::write_demo(workspace.path() / "demo");
    run_study_file(arguments);
    const auto report = workspace.path() / "report";
    widgets::write_report(workspace, report, "demo", terminal_progress());
    terminal_progress().note("The tables and figures are in " + report.string());
}

void show_template(const std::string& name) {
    if (!name.empty()) {
        print(study::find_template(name).text);
        return;
    }
    for (const auto& known : study::templates()) {
        print(fmt::format("{:<28}{}\n", known.name, known.summary));
    }
}

std::string parameters_help(const std::vector<spec::Parameter>& parameters) {
    std::string text;
    for (const auto& parameter : parameters) {
        std::vector<std::string> grid;
        std::ranges::transform(parameter.paper_grid, std::back_inserter(grid), spec::value_text);
        text += fmt::format("  {:<26}{}{}{}\n", parameter.name + " = " + spec::value_text(parameter.default_value),
                            parameter.help, parameter.choices.empty() ? "" : " (" + join(parameter.choices) + ")",
                            grid.empty() ? "" : "; the paper tries " + join(grid));
    }
    return text;
}

void show_methods(const std::string& model) {
    const auto config =
        model.empty()
            ? spec::ModelConfig()
            : spec::read_model_config(hub::resolve_model(model, hub::Need::config, terminal_progress()).folder);
    for (const auto& method : spec::methods()) {
        print(fmt::format("{} ({}): {}\n{}", method.name, method.title, method.summary,
                          parameters_help(method.parameters(config))));
    }
}

} // namespace

void add_study_commands(CLI::App& program) {
    const auto arguments = std::make_shared<StudyArguments>();

    auto& run = *program.add_subcommand("run", "Run what a study lacks, and continue its unfinished runs");
    run.add_option("STUDY", arguments->file, "The study's TOML file")->required();
    run.add_option("--workspace", arguments->folder, "The folder for the runs; made if need be")->required();
    run.add_option("--jobs", arguments->jobs, "Runs at a time on the CPU")->check(CLI::Range(1, 1024));
    run.add_flag("--dry-run", arguments->dry_run, "Check the study and print its runs, time and disk; run nothing");
    run.callback([arguments] { run_study_file(*arguments); });

    auto& demo = *program.add_subcommand("demo", "Compare STD++ with both REPINAs on a small synthetic task");
    demo.add_option("--workspace", arguments->folder, "By default ~/.cache/eigenscope/demo");
    demo.add_flag("--headless", arguments->headless, "Stay in the terminal even if there is a display");
    demo.callback([arguments] { run_demo(*arguments); });

    auto& templates = *program.add_subcommand("template", "Print a study file for an experiment of the papers");
    templates.add_option("NAME", arguments->name, "Without it, lists them");
    templates.callback([arguments] { show_template(arguments->name); });

    auto& methods = *program.add_subcommand("methods", "List the methods, their parameters and defaults");
    methods.add_option("--model", arguments->name, "Show the defaults for this model rather than BERT-base");
    methods.callback([arguments] { show_methods(arguments->name); });

    auto& splits = *program.add_subcommand("splits", "Write a study's exact rows, to train on them elsewhere");
    splits.add_option("STUDY", arguments->file, "The study's TOML file")->required();
    splits.add_option("--out", arguments->folder, "The folder to write to")->required();
    splits.callback([arguments] {
        for (const auto& folder :
             study::export_splits(study::read_study_file(arguments->file), arguments->folder, terminal_progress())) {
            print(folder.string() + '\n');
        }
    });
}

} // namespace eigenscope::app
