#include "widgets/window/run_control.hpp"

#include "core/base/strings.hpp"
#include "core/launch/launcher.hpp"
#include "core/launch/local/queue.hpp"
#include "core/launch/mirroring.hpp"
#include "core/launch/slurm/control.hpp"
#include "core/launch/ssh/copy.hpp"
#include "core/launch/transfer.hpp"
#include "core/store/control.hpp"
#include "widgets/plot/look.hpp"

namespace eigenscope::widgets {
namespace {

void refuse_read_only(const store::Workspace& workspace) {
    if (!store::is_copy_of_host(workspace.path())) {
        store::refuse_mirror(workspace.path());
    }
}

} // namespace

RunControl::RunControl(ViewState& state, std::filesystem::path program)
    : state_(state), program_(std::move(program)), watching_([this](const QString& problem) {
          if (std::exchange(last_problem_, problem) != problem) {
              Q_EMIT state_.failed(problem);
          }
      }),
      settling_([this](const QString& problem) { Q_EMIT state_.failed(problem); }),
      catching_up_([this](const QString& problem) { Q_EMIT state_.failed(problem); }) {
    connect(&state, &ViewState::launch_requested, this, &RunControl::launch);
    connect(this, &RunControl::activity_changed, &state, &ViewState::launch_activity_changed);
    // Polling also sees what other hosts write to a shared file system, which change notifications would miss.
    connect(&timer_, &QTimer::timeout, this, &RunControl::poll);
    timer_.start(std::chrono::milliseconds(400));
    connect(&slurm_timer_, &QTimer::timeout, this, &RunControl::settle_jobs);
    slurm_timer_.start(std::chrono::minutes(1));
    poll();
    settle_jobs();
}

void RunControl::settle_jobs() {
    if (settling_.busy()) {
        return;
    }
    settling_.start(
        [workspace = state_.workspace()](const Progress& progress, const BackgroundWork::Post&) {
            std::string message;
            launch::slurm::settle_jobs(
                workspace, {.on_note = [&](std::string_view note) { message = note; }, .stop = progress.stop});
            return message;
        },
        [this](const std::string& message) {
            if (!message.empty()) {
                Q_EMIT state_.noted(qt(message));
            }
        });
}

void RunControl::poll() {
    if (watching_.busy()) {
        return;
    }
    watching_.start(
        [workspace = state_.workspace(), known = state_.source().contents, logs = logs_](const Progress&,
                                                                                         const BackgroundWork::Post&) {
            std::vector<LaunchState> launches(logs.size());
            std::ranges::transform(logs, launches.begin(), read_launch);
            return std::tuple(results::read_contents(workspace, known), std::move(launches),
                              store::read_mirror(workspace.path()));
        },
        [this](const auto& seen) {
            const auto& [contents, launches, mirror] = seen;
            last_problem_.clear();
            state_.set_contents(contents);
            take_launches(launches);
            const bool was_mirror = std::exchange(mirror_, mirror).has_value();
            catch_up_if_due();
            const bool was_stale = std::exchange(is_stale_, mirror_ && mirror_->is_stale());
            if (was_mirror != mirror_.has_value() || was_stale != is_stale_) {
                Q_EMIT mirror_changed();
            }
            if (was_mirror || mirror_) {
                Q_EMIT mirror_seen();
            }
        });
}

void RunControl::catch_up_if_due() {
    if (!mirror_ || mirror_->host.empty()) {
        return;
    }
    // A window tries a refused login once when it opens, and then only on "Update now".
    if (launch::tells_of_refusal(mirror_->error) && caught_up_at_ != decltype(caught_up_at_)()) {
        return;
    }
    const bool active = std::ranges::any_of(state_.contents().runs, [this](const auto& run) {
        return store::can_pause(state_.source().record(run.first).status);
    });
    const std::chrono::seconds interval(!mirror_->error.empty() ? 15 : active ? 5 : 60);
    // A waiting `eigenscope run` updates the copy more often, so the window need not update it too.
    if (mirror_->age() > interval && std::chrono::system_clock::now() - caught_up_at_ > interval) {
        catch_up();
    }
}

void RunControl::catch_up() {
    if (catching_up_.busy()) {
        return;
    }
    caught_up_at_ = std::chrono::system_clock::now();
    catching_up_.start(
        [folder = state_.workspace().path()](const Progress& progress, const BackgroundWork::Post&) {
            std::string message;
            launch::ssh::catch_up(folder,
                                  {.on_note = [&](std::string_view note) { message = note; }, .stop = progress.stop});
            return message;
        },
        [this](const std::string& message) {
            if (!message.empty()) {
                Q_EMIT state_.noted(qt(message));
            }
            poll();
        });
}

void RunControl::take_launches(const std::vector<LaunchState>& launches) {
    constexpr std::ptrdiff_t lines_shown = 4;
    QString activity;
    for (const auto& [log, lines, exit_status] : launches) {
        for (const std::string& line : lines) {
            const auto start = line.find(launch::unused_card_opening);
            if (start != line.npos && !std::exchange(told_of_unused_card_, true)) {
                Q_EMIT state_.failed(qt(line.substr(start)));
            }
        }
        if (!exit_status) {
            activity = lines.empty() ? "Starting…" : qt(lines.back());
            continue;
        }
        std::erase(logs_, log);
        if (*exit_status != 0) {
            const auto tail = lines.end() - std::min(lines_shown, std::ssize(lines));
            // The message for bad input is complete in itself, so the notes before it are left out.
            const auto error =
                std::find_if(tail, lines.end(), [](const auto& line) { return line.starts_with("eigenscope: "); });
            const std::vector last(error != lines.end() && *exit_status == 2 ? error : tail, lines.end());
            Q_EMIT state_.failed(
                qt(fmt::format("The study ended with an error. From {}:\n{}", log.string(), join(last, "\n"))));
        }
    }
    if (!launches.empty()) {
        Q_EMIT activity_changed(activity);
    }
}

BackgroundWork& RunControl::new_action_work() {
    action_work_.remove_if([](const BackgroundWork& order) { return !order.busy(); });
    return action_work_.emplace_back([this](const QString& error) { Q_EMIT state_.failed(error); });
}

void RunControl::launch(std::vector<std::string> arguments) {
    Q_EMIT activity_changed("Starting…");
    new_action_work().start(
        [program = program_, arguments = std::move(arguments),
         workspace = state_.workspace()](const Progress&, const BackgroundWork::Post&) {
            refuse_read_only(workspace);
            return launch_detached(program, arguments, workspace);
        },
        [this](std::filesystem::path log) { logs_.push_back(std::move(log)); });
}

void RunControl::resume(const std::vector<std::string>& ids) {
    std::vector<std::string> arguments{"resume", state_.workspace().path().string()};
    arguments.insert(arguments.end(), ids.begin(), ids.end());
    launch(std::move(arguments));
}

void RunControl::halt(std::vector<std::string> ids, store::Status target) {
    Q_EMIT state_.noted("Waiting for the checkpoint…");
    new_action_work().start(
        // This is not cancelled when the window closes, since that would leave only some of the runs halted.
        [workspace = state_.workspace(), ids = std::move(ids), target](const Progress&, const BackgroundWork::Post&) {
            return launch::change_status(workspace, ids, target, {}).size();
        },
        [this, target](std::size_t count) {
            Q_EMIT state_.noted(qt(fmt::format("{} {}", counted(count, "run"), store::status_name(target))));
            poll();
        });
}

void RunControl::fetch_weights(std::vector<std::string> ids) {
    Q_EMIT state_.noted(qt(fmt::format("Fetching the weights of {}…", counted(ids.size(), "run"))));
    new_action_work().start(
        [workspace = state_.workspace(), ids = std::move(ids)](const Progress& progress, const BackgroundWork::Post&) {
            const auto fetched = launch::fetch_run_weights(workspace, ids, {.stop = progress.stop}).size();
            const auto lacking = ids.size() - fetched;
            return fmt::format("Fetched the weights of {}{}", counted(fetched, "run"),
                               lacking > 0 ? "; the study kept none for " + counted(lacking, "run") : "");
        },
        [this](const std::string& result) { Q_EMIT state_.noted(qt(result)); });
}

void RunControl::rename(std::string id, std::string name) {
    new_action_work().start(
        [workspace = state_.workspace(), id = std::move(id), name = std::move(name)](const Progress&,
                                                                                     const BackgroundWork::Post&) {
            refuse_read_only(workspace);
            workspace.rename_run(id, name);
            return std::monostate();
        },
        [this](std::monostate) { poll(); });
}

void RunControl::annotate(std::map<std::string, store::RunNote> notes) {
    new_action_work().start(
        [workspace = state_.workspace(), notes = std::move(notes)](const Progress&, const BackgroundWork::Post&) {
            refuse_read_only(workspace);
            workspace.write_run_notes(notes);
            return std::monostate();
        },
        [this](std::monostate) { poll(); });
}

void RunControl::remove(std::vector<std::string> ids) {
    new_action_work().start(
        [workspace = state_.workspace(), ids = std::move(ids)](const Progress&, const BackgroundWork::Post&) {
            store::refuse_mirror(workspace.path());
            store::delete_runs(workspace, ids);
            return ids.size();
        },
        [this](std::size_t count) {
            Q_EMIT state_.noted(qt("Deleted " + counted(count, "run")));
            poll();
        });
}

} // namespace eigenscope::widgets
