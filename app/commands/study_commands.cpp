#include "app/commands/commands.hpp"
#include "app/commands/launching.hpp"
#include "app/terminal.hpp"
#include "core/base/concerning.hpp"
#include "core/base/strings.hpp"
#include "core/results/tables/study_results.hpp"
#include "core/spec/methods.hpp"
#include "core/study/file/destination.hpp"
#include "core/study/tasks/split_export.hpp"
#include "core/study/templates/demo.hpp"
#include "core/study/templates/templates.hpp"
#include "widgets/window/application.hpp"

#include <CLI/CLI.hpp>

#include <memory>

namespace eigenscope::app {
namespace {

struct StudyArguments {
    std::string file;
    std::string folder;
    std::string name;
    std::optional<std::int64_t> jobs;
    std::string on;
    study::SlurmSettings slurm;
    bool no_wait = false;
    bool dry_run = false;
    bool redo = false;
    bool new_defaults = false;
    bool headless = false;
};

/// The study file, with the command line's options overriding its settings.
study::StudyFile study_to_run(const StudyArguments& arguments) {
    auto study = study::read_study_file(arguments.file);
    const auto take = []<typename Value>(Value& setting, const Value& given) {
        setting = given == Value() ? setting : given;
    };
    const auto& slurm = arguments.slurm;
    take(study.jobs, arguments.jobs);
    take(study.on, arguments.on);
    take(study.slurm.partition, slurm.partition);
    take(study.slurm.gpus, slurm.gpus);
    take(study.slurm.cpus, slurm.cpus);
    take(study.slurm.memory, slurm.memory);
    take(study.slurm.time, slurm.time);
    take(study.slurm.concurrency, slurm.concurrency);
    take(study.slurm.max_submitted, slurm.max_submitted);
    std::ranges::copy(slurm.options, std::back_inserter(study.slurm.options));
    auto destination = concerning("on", [&] { return study::read_destination(study.on); });
    if (slurm != study::SlurmSettings() && destination.over_ssh) {
        destination.slurm = true;
        study.on = destination.text();
    }
    if (!destination.slurm && slurm != study::SlurmSettings()) {
        throw InputError("the options for Slurm need --on slurm, or --on slurm:HOST");
    }
    if (!destination.slurm && !destination.over_ssh && arguments.no_wait) {
        throw InputError("--no-wait is for runs that train elsewhere, which need --on slurm, or --on ssh:HOST");
    }
    if (destination.slurm && arguments.jobs) {
        throw InputError("--jobs is for this machine; on Slurm, use --concurrency");
    }
    return study;
}

void run_study_file(const StudyArguments& arguments) {
    const auto study = study_to_run(arguments);
    launch_study(study,
                 {.workspace = arguments.folder,
                  .file = arguments.file,
                  .dry_run = arguments.dry_run,
                  .redo = arguments.redo,
                  .new_defaults = arguments.new_defaults,
                  .wait = !arguments.no_wait},
                 [](const results::Source& source) {
                     if (const auto table = results::table_named(source, "comparison")) {
                         print(results::to_markdown(*table));
                     }
                 });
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
    if (!widgets::is_built()) {
        terminal_progress().note(fmt::format("`eigenscope findings` says what {} shows", workspace.path().string()));
        return;
    }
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

/// Two columns: the key with its default, and the wrapped help.
void print_setting(const std::string& key, const spec::Value& by_default, const std::string& help) {
    const auto setting = by_default == spec::Value() ? key : key + " = " + spec::value_text(by_default);
    print(wrapped(fmt::format("  {:<27} ", setting), help));
}

void print_parameter(const spec::Parameter& parameter) {
    std::vector<std::string> grid;
    std::ranges::transform(parameter.paper_grid, std::back_inserter(grid), spec::value_text);
    print_setting(parameter.name, parameter.default_value,
                  parameter.help + (parameter.choices.empty() ? "" : " (" + join(parameter.choices) + ")") +
                      (grid.empty() ? "" : "; the paper tries " + join(grid)));
}

void show_methods(const std::string& model) {
    const auto config =
        model.empty()
            ? spec::ModelConfig()
            : spec::read_model_config(hub::resolve_model(model, hub::Need::config, terminal_progress()).folder);
    for (const auto& method : spec::methods()) {
        print(wrapped(fmt::format("{} ({}): ", method.name, method.title), method.summary));
        std::ranges::for_each(method.parameters(config), print_parameter);
        for (const auto& [key, value] : method.training) {
            print_setting(key, value, "This method's default, which [training] overrides");
        }
        for (const auto& [key, value] : method.rates) {
            print_setting(key, value, "This method's default, which learning_rate under its [[method]] overrides");
        }
    }
}

void add_destination_options(CLI::App& run, StudyArguments& arguments) {
    run.add_option("--on", arguments.on,
                   "Where to train: on this machine (local), on its Slurm cluster (slurm), on a server "
                   "(ssh:HOST[:FOLDER]), or on a server's Slurm cluster (slurm:HOST[:FOLDER])")
        ->type_name("{local,slurm}|ssh:HOST|slurm:HOST");
    run.add_flag("--no-wait", arguments.no_wait, "Return as soon as the study has started on Slurm or a server");
    auto& slurm = arguments.slurm;
    for (auto* option :
         {run.add_option("--partition", slurm.partition, "The partition to submit to"),
          run.add_option("--gpus", slurm.gpus, "The GPUs for each run: 1, or a type and count such as a100:1"),
          run.add_option("--cpus", slurm.cpus, "The number of CPU cores for each run"),
          run.add_option("--memory", slurm.memory, "The memory for each run, such as 16G"),
          run.add_option("--time", slurm.time, "Each job's time limit, such as 2:00:00; a longer run is requeued"),
          run.add_option("--concurrency", slurm.concurrency, "The maximum number of runs that train at once"),
          run.add_option("--max-submitted", slurm.max_submitted,
                         "The maximum number of jobs to have in Slurm's queue at once"),
          run.add_option("--sbatch", slurm.options,
                         "An extra option for sbatch, as in --sbatch=--account=NAME; may be repeated")
              ->allow_extra_args(false)}) {
        option->group("Slurm options, which override the study's [slurm] table");
    }
}

} // namespace

void add_study_commands(CLI::App& program) {
    const auto arguments = std::make_shared<StudyArguments>();

    auto& run =
        *program.add_subcommand("run", "Train a study's runs, skipping finished ones and continuing unfinished ones");
    run.add_option("STUDY", arguments->file, "The study's TOML file")->required();
    run.add_option("--workspace", arguments->folder,
                   "The folder that stores the runs, which is created if it does not exist")
        ->required();
    run.add_option("--jobs", arguments->jobs, "The number of runs to train at once on this machine")
        ->check(CLI::Range(1, 1024));
    run.add_flag("--dry-run", arguments->dry_run,
                 "Check the study and estimate its runs, time and disk space, without training");
    run.add_flag("--redo", arguments->redo,
                 "Retrain finished runs that are damaged, or that stored less than the study now asks for");
    run.add_flag("--new-defaults", arguments->new_defaults,
                 "For settings that the file leaves out, use this version's defaults instead of those stored when the "
                 "study last ran");
    add_destination_options(run, *arguments);
    run.callback([arguments] { run_study_file(*arguments); });

    auto& demo = *program.add_subcommand(
        "demo", "Show how plain fine-tuning (STD++) breaks a help search, and how REPINA keeps it.");
    demo.add_option("--workspace", arguments->folder,
                    "The folder that stores the runs (default: ~/.cache/eigenscope/demo)");
    demo.add_flag("--headless", arguments->headless, "Run in the terminal, without opening the window");
    demo.callback([arguments] { run_demo(*arguments); });

    auto& templates = *program.add_subcommand("template", "Print a ready-made study file for a published experiment");
    templates.add_option("NAME", arguments->name, "The name of the template; leave it out to list all templates");
    templates.callback([arguments] { show_template(arguments->name); });

    auto& methods =
        *program.add_subcommand("methods", "List the fine-tuning methods with their parameters and defaults");
    methods.add_option("--model", arguments->name, "Show the defaults for this model rather than BERT-base");
    methods.callback([arguments] { show_methods(arguments->name); });

    auto& splits =
        *program.add_subcommand("splits", "Write the exact rows of a study's data splits, to train on them with other "
                                          "tools");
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
