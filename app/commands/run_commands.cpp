#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "core/base/strings.hpp"
#include "core/data/changes.hpp"
#include "core/launch/local/queue.hpp"
#include "core/launch/slurm/client.hpp"
#include "core/launch/slurm/control.hpp"
#include "core/launch/slurm/launch.hpp"
#include "core/store/control.hpp"
#include "core/store/mirror.hpp"

#include <CLI/CLI.hpp>

#include <cmath>
#include <memory>

namespace eigenscope::app {
namespace {

struct RunArguments {
    std::string folder;
    std::vector<std::string> ids;
    bool json = false;
    bool wait = false;
};

/// The named runs, or all.
std::vector<std::string> chosen_runs(const store::Workspace& workspace, const RunArguments& arguments) {
    std::vector<std::string> ids;
    ids.reserve(arguments.ids.size());
    for (const auto& prefix : arguments.ids) {
        ids.push_back(workspace.find_run(prefix));
    }
    return ids.empty() ? workspace.run_ids() : ids;
}

/// The runs, and the bias-only runs that they wait for.
std::vector<std::string> with_helpers(const store::Workspace& workspace, std::vector<std::string> ids) {
    for (const auto& id : std::vector(ids)) {
        const auto helper = workspace.read_run(id).configuration.task.bias_run;
        if (!helper.empty() && std::ranges::count(ids, helper) == 0) {
            ids.push_back(helper);
        }
    }
    return ids;
}

std::string methods_text(const store::RunRecord& run) {
    auto text = run.method;
    for (const auto& [companion, parameters] : run.configuration.with) {
        text += " + " + companion;
    }
    return text;
}

void list_runs(const RunArguments& arguments) {
    const auto workspace = store::Workspace::open(arguments.folder);
    if (const auto mirror = store::read_mirror(workspace.path())) {
        terminal_progress().note(mirror->text());
    }
    launch::slurm::settle_jobs(workspace, terminal_progress());
    const auto runs = workspace.read_runs();
    if (arguments.json) {
        print(store::to_json_text(runs));
        return;
    }
    std::size_t width = 13;
    std::ranges::for_each(runs, [&](const auto& run) { width = std::max(width, methods_text(run).size() + 1); });
    constexpr auto line = "{:<14}{:<13}{:<{}}{:<20}{:>5}{:>12}  {}\n";
    print(fmt::format(line, "id", "status", "method", width, "task", "seed", "step", "result"));
    for (const auto& run : runs) {
        const auto& task = run.configuration.task;
        const double score = run.score("eval", task.metric);
        auto result = !run.error.empty() ? run.error
                      : std::isnan(score)
                          ? ""
                          : fmt::format("{} {:.1f}{}", task.metric, 100 * score, run.failed ? " (failed)" : "");
        for (const auto& warning : run.warnings) {
            result += (result.empty() ? "" : "; ") + warning.text;
        }
        print(fmt::format(line, run.id, store::status_name(run.status), methods_text(run), width, task.name, run.seed,
                          fmt::format("{}/{}", run.step, run.total_steps), result));
    }
}

/// Prints each changed run, and says why a run that was named did not change.
void report_change(const store::Workspace& workspace, const RunArguments& arguments,
                   const std::vector<std::string>& changed, store::Status status) {
    for (const auto& id : chosen_runs(workspace, arguments)) {
        if (std::ranges::count(changed, id) > 0) {
            print(fmt::format("{} {}\n", id, store::status_name(status)));
        } else if (!arguments.ids.empty()) {
            terminal_progress().note(
                fmt::format("{} is {}, and stays so", id, store::status_name(workspace.read_run(id).status)));
        }
    }
}

void halt(const RunArguments& arguments, store::Status target) {
    const auto workspace = store::Workspace::open(arguments.folder);
    report_change(workspace, arguments,
                  launch::slurm::halt_runs(workspace, chosen_runs(workspace, arguments), target, terminal_progress()),
                  target);
}

void note_changed_data(const store::Workspace& workspace, const std::vector<std::string>& ids) {
    for (const auto& study : workspace.read_studies()) {
        if (std::ranges::find_first_of(study.runs, ids, {}, &store::StudyRun::id) != study.runs.end()) {
            data::note_changed_files(study.data_hashes, terminal_progress());
        }
    }
}

/// The study's own queue may be gone. If it is not, the two share the work, since a run has one lock.
void start_worker(const store::Workspace& workspace, const std::vector<std::string>& ids) {
    std::filesystem::create_directories(workspace.path() / "logs");
    Command worker{.program = sibling_program("eigenscope"),
                   .arguments = {"resume", "--queued", workspace.path()},
                   .log = workspace.path() / "logs" / "resume.log",
                   .detached = true};
    std::ranges::copy(ids, std::back_inserter(worker.arguments));
    const Process started(worker);
}

/// Trains the queued ones among the runs, each where its study last ran, and waits for them.
void work_off(const store::Workspace& workspace, const std::vector<std::string>& chosen) {
    store::refuse_mirror(workspace.path());
    auto progress = terminal_progress();
    progress.stop = stop_on_signals();
    std::size_t broken = 0;
    for (const auto& [submitted_study, ids] : launch::slurm::by_submitted_study(workspace, chosen)) {
        broken += submitted_study.empty()
                      ? launch::run_queued(workspace, ids, engine_program(), progress).broken
                      : launch::slurm::run_queued(workspace, submitted_study, ids, true, progress)->broken;
    }
    if (broken > 0) {
        throw std::runtime_error(counted(broken, "run") + " did not finish");
    }
}

void resume(const RunArguments& arguments) {
    const auto workspace = store::Workspace::open(arguments.folder);
    store::refuse_mirror(workspace.path());
    const auto chosen = with_helpers(workspace, chosen_runs(workspace, arguments));
    if (const auto homes = launch::slurm::by_submitted_study(workspace, chosen); homes.size() > homes.count("")) {
        // Nothing is queued that Slurm could not then be given, and no old job's end is taken for news.
        launch::slurm::describe_cluster({});
        launch::slurm::settle_jobs(workspace, terminal_progress());
    }
    const auto queued = store::requeue_runs(workspace, chosen);
    report_change(workspace, arguments, queued, store::Status::queued);
    note_changed_data(workspace, queued);
    for (const auto& [submitted_study, ids] : launch::slurm::by_submitted_study(workspace, queued)) {
        if (!submitted_study.empty()) {
            launch::slurm::run_queued(workspace, submitted_study, ids, false, terminal_progress());
        } else if (!arguments.wait) {
            start_worker(workspace, ids);
        }
    }
    if (arguments.wait) {
        work_off(workspace, chosen);
    }
}

CLI::App& add_control(CLI::App& program, const char* name, const char* description, RunArguments& arguments) {
    auto& command = *program.add_subcommand(name, description);
    command.add_option("WORKSPACE", arguments.folder, "The workspace's folder")->required();
    command.add_option("ID", arguments.ids, "Runs, by id or its first letters; all if none is given");
    return command;
}

} // namespace

void add_run_commands(CLI::App& program) {
    const auto arguments = std::make_shared<RunArguments>();

    auto& runs = *program.add_subcommand("runs", "List a workspace's runs");
    runs.add_option("WORKSPACE", arguments->folder, "The workspace's folder")->required();
    runs.add_flag("--json", arguments->json, "A list of every run's run.json");
    runs.callback([arguments] { list_runs(*arguments); });

    add_control(program, "pause", "Checkpoint runs and hold them; their study waits", *arguments).callback([arguments] {
        halt(*arguments, store::Status::paused);
    });
    add_control(program, "stop", "Checkpoint runs and end them; they can still be resumed", *arguments)
        .callback([arguments] { halt(*arguments, store::Status::stopped); });

    auto& resuming =
        add_control(program, "resume", "Continue unfinished runs in the background, or on Slurm", *arguments);
    resuming.add_flag("--wait", arguments->wait, "Return when they have ended");
    // The background half of a plain `resume`. It queues nothing, so a pause that came in between holds.
    const auto* only_queued = resuming.add_flag("--queued")->group("");
    resuming.callback([arguments, only_queued] {
        if (*only_queued) {
            const auto workspace = store::Workspace::open(arguments->folder);
            work_off(workspace, with_helpers(workspace, chosen_runs(workspace, *arguments)));
        } else {
            resume(*arguments);
        }
    });
}

} // namespace eigenscope::app
