#include "app/commands/launching.hpp"

#include "app/terminal.hpp"
#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/data/changes.hpp"
#include "core/launch/launcher.hpp"
#include "core/study/file/saving.hpp"

namespace eigenscope::app {

void launch_study(const study::StudyFile& study, const LaunchOptions& options,
                  const std::function<void(const results::Source&)>& show) {
    auto progress = terminal_progress();
    auto plan = study::make_plan(study, progress,
                                 options.new_defaults ? study::LockedSettings()
                                                      : study::locked_settings_of(study.name, options.workspace));
    plan.redo = options.redo;
    plan.takes_new_defaults = options.new_defaults;
    plan.file = options.file.empty() ? "" : study::users_file(options.file, options.workspace);
    const auto launcher = launch::launcher_for(study);
    const auto tell = [&](std::string_view cost) {
        options.dry_run ? print(std::string(cost) + '\n') : progress.note(cost);
    };
    launcher->assess(plan, options.workspace, options.dry_run, tell, progress);
    if (options.dry_run) {
        return;
    }
    progress.stop = stop_on_signals();
    std::optional<launch::Outcome> outcome;
    try {
        outcome = launcher->run_study(plan, options.workspace, options.wait, progress);
    } catch (const Cancelled&) {
        throw std::runtime_error(launcher->interruption_text());
    }
    if (!outcome) {
        progress.note("The study continues in the background; `eigenscope runs` shows its progress");
        return;
    }
    const auto workspace = store::Workspace::open(options.workspace);
    data::note_changed_files(workspace.read_study(study.name)->data_hashes, progress);
    show(results::open_source(workspace, study.name));
    if (outcome->broken > 0) {
        throw std::runtime_error(
            fmt::format("{} did not finish; `eigenscope runs` gives the causes", counted(outcome->broken, "run")));
    }
}

} // namespace eigenscope::app
