#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "core/base/strings.hpp"
#include "core/data/changes.hpp"
#include "core/launch/launcher.hpp"
#include "core/launch/mirroring.hpp"
#include "core/launch/slurm/control.hpp"
#include "core/launch/ssh/copy.hpp"
#include "core/results/runs/run_list.hpp"
#include "core/spec/splits.hpp"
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

/// A copy of a remote workspace is updated first, so that the runs and their statuses match the host's.
store::Workspace open_current(const std::string& folder) {
    auto workspace = store::Workspace::open(folder);
    if (store::is_copy_of_host(folder)) {
        if (const auto copy = launch::ssh::catch_up(folder, terminal_progress()); !copy.error.empty()) {
            throw std::runtime_error("nothing was changed: " + copy.error);
        }
    }
    return workspace;
}

/// The named runs, or all runs. Recorded runs are left out, since only their own program can halt or resume them.
std::vector<std::string> chosen_runs(const store::Workspace& workspace, const RunArguments& arguments) {
    std::vector<std::string> ids = arguments.ids.empty() ? workspace.run_ids() : std::vector<std::string>();
    for (const auto& prefix : arguments.ids) {
        ids.push_back(workspace.find_run(prefix));
    }
    std::erase_if(ids, [&](const std::string& id) { return workspace.read_run(id).is_recorded(); });
    return ids;
}

/// Adds the bias-only runs that these runs wait for.
std::vector<std::string> with_bias_runs(const store::Workspace& workspace, std::vector<std::string> ids) {
    for (const auto& id : std::vector(ids)) {
        const auto helper = workspace.read_run(id).configuration.task.bias_run;
        if (!helper.empty() && std::ranges::count(ids, helper) == 0) {
            ids.push_back(helper);
        }
    }
    return ids;
}

void list_runs(const RunArguments& arguments) {
    const auto workspace = store::Workspace::open(arguments.folder);
    if (const auto mirror = store::read_mirror(workspace.path())) {
        terminal_progress().note(
            (mirror->host.empty() ? *mirror : launch::ssh::catch_up(workspace.path(), terminal_progress())).text());
    }
    launch::slurm::settle_jobs(workspace, terminal_progress());
    const auto runs = results::list_runs(workspace, terminal_progress());
    print(arguments.json ? store::to_json_text(runs) : results::listing_text(runs));
}

/// Prints each changed run, and says why a run that was named did not change.
void report_change(const store::Workspace& workspace, const RunArguments& arguments,
                   const std::vector<std::string>& changed, store::Status status) {
    for (const auto& prefix : arguments.ids) {
        if (const auto id = workspace.find_run(prefix); workspace.read_run(id).is_recorded()) {
            terminal_progress().note(id + " is recorded from another program; halt or resume it there");
        }
    }
    for (const auto& id : chosen_runs(workspace, arguments)) {
        if (std::ranges::count(changed, id) > 0) {
            print(fmt::format("{} {}\n", id, store::status_name(status)));
        } else if (!arguments.ids.empty()) {
            terminal_progress().note(
                fmt::format("{} is {}, and was not changed", id, store::status_name(workspace.read_run(id).status)));
        }
    }
}

void halt(const RunArguments& arguments, store::Status target) {
    const auto workspace = open_current(arguments.folder);
    report_change(workspace, arguments,
                  launch::change_status(workspace, chosen_runs(workspace, arguments), target, terminal_progress()),
                  target);
}

void note_changed_data(const store::Workspace& workspace, const std::vector<std::string>& ids) {
    for (const auto& study : workspace.read_studies()) {
        if (std::ranges::find_first_of(study.runs, ids, {}, &store::StudyRun::id) != study.runs.end()) {
            data::note_changed_files(study.data_hashes, terminal_progress());
        }
    }
}

/// Trains the chosen runs that are queued, each where its study last ran, and waits for them.
void train_queued(const store::Workspace& workspace, const std::vector<std::string>& chosen) {
    auto progress = terminal_progress();
    progress.stop = stop_on_signals();
    std::size_t broken = 0;
    for (const auto& [launcher, ids] : launch::assignments_of(workspace, chosen)) {
        broken += launcher->run_queued(workspace, ids, true, progress)->broken;
    }
    if (broken > 0) {
        throw std::runtime_error(counted(broken, "run") + " did not finish");
    }
}

void resume(const RunArguments& arguments) {
    const auto workspace = open_current(arguments.folder);
    const auto chosen = with_bias_runs(workspace, chosen_runs(workspace, arguments));
    const auto queued = launch::change_status(workspace, chosen, store::Status::queued, terminal_progress());
    report_change(workspace, arguments, queued, store::Status::queued);
    note_changed_data(workspace, queued);
    // Remote runs start now, so that they do not wait for the local ones.
    for (const auto& [launcher, ids] : launch::assignments_of(workspace, queued)) {
        if (!arguments.wait || launcher->is_remote()) {
            launcher->run_queued(workspace, ids, false, terminal_progress());
        }
    }
    if (arguments.wait) {
        train_queued(workspace, chosen);
    }
}

void fetch(const RunArguments& arguments) {
    const auto workspace = open_current(arguments.folder);
    auto ids = chosen_runs(workspace, arguments);
    std::erase_if(ids, [&](const std::string& id) {
        return arguments.ids.empty() && workspace.read_run(id).status != store::Status::finished;
    });
    const auto fetched = launch::fetch_run_weights(workspace, ids, terminal_progress());
    for (const auto& id : fetched) {
        print(workspace.run(id).path().string() + '\n');
    }
    if (ids.empty()) {
        throw InputError("there is no finished run that Eigenscope trained");
    }
    std::erase_if(ids, [&](const std::string& id) { return std::ranges::count(fetched, id) > 0; });
    if (fetched.empty() || (!arguments.ids.empty() && !ids.empty())) {
        throw InputError(R"(the source has no weights of {}; a study keeps every run's with [storage] weights = "all")",
                         join(ids));
    }
}

CLI::App& add_control(CLI::App& program, const char* name, const char* description, RunArguments& arguments) {
    auto& command = *program.add_subcommand(name, description);
    command.add_option("WORKSPACE", arguments.folder, "The workspace folder")->required();
    command.add_option("ID", arguments.ids, "The ids of the runs, or their first characters (default: all runs)");
    return command;
}

} // namespace

void add_run_commands(CLI::App& program) {
    const auto arguments = std::make_shared<RunArguments>();

    auto& runs = *program.add_subcommand("runs", "List a workspace's runs with their statuses and scores");
    runs.add_option("WORKSPACE", arguments->folder, "The workspace folder")->required();
    runs.add_flag("--json", arguments->json,
                  "Print a JSON list of every run's run.json, with failure judged by its study's metric");
    runs.callback([arguments] { list_runs(*arguments); });

    add_control(program, "pause", "Pause runs at a checkpoint; their study waits until they are resumed", *arguments)
        .callback([arguments] { halt(*arguments, store::Status::paused); });
    add_control(program, "stop", "Stop runs at a checkpoint; their study does not wait, but they can be resumed",
                *arguments)
        .callback([arguments] { halt(*arguments, store::Status::stopped); });

    add_control(program, "fetch", "Download finished runs' weights into a local copy of a workspace", *arguments)
        .callback([arguments] { fetch(*arguments); });

    auto& resuming =
        add_control(program, "resume", "Continue unfinished runs, on the machine or cluster where their study last ran",
                    *arguments);
    resuming.add_flag("--wait", arguments->wait,
                      "Wait until the runs have ended, instead of training in the background");
    // `resume` starts itself in the background with this flag. It queues nothing, so a pause made in between holds.
    const auto* only_queued = resuming.add_flag("--queued")->group("");
    resuming.callback([arguments, only_queued] {
        if (*only_queued) {
            const auto workspace = store::Workspace::open(arguments->folder);
            train_queued(workspace, with_bias_runs(workspace, chosen_runs(workspace, *arguments)));
        } else {
            resume(*arguments);
        }
    });
}

} // namespace eigenscope::app
