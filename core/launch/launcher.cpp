#include "core/launch/launcher.hpp"

#include "core/launch/local/queue.hpp"
#include "core/launch/slurm/control.hpp"
#include "core/launch/slurm/launch.hpp"
#include "core/launch/ssh/launch.hpp"
#include "core/store/control.hpp"
#include "core/store/mirror.hpp"
#include "core/study/file/destination.hpp"
#include "core/study/plan/estimate.hpp"

namespace eigenscope::launch {

void Launcher::assess(study::Plan& plan, const std::filesystem::path& workspace, bool dry_run,
                      const std::function<void(std::string_view)>& tell, const Progress& progress) const {
    // Without a workspace no run can be finished already, so a dry run needs no download.
    if (!dry_run || store::Workspace::exists(workspace)) {
        study::fetch_weights(plan, progress);
    }
    const auto estimate = study::estimate_of(plan, workspace);
    const bool spread = is_remote() && estimate.finished_runs < estimate.runs;
    tell(fmt::format("{}: {}{}", plan.study.name, estimate.text(),
                     spread ? ". That is for one run at a time on this machine" : ""));
    std::ranges::for_each(estimate.shortfalls, [&](const auto& sentence) { progress.note(sentence); });
    if (!estimate.obstacle.empty()) {
        throw InputError("{}", estimate.obstacle);
    }
}

std::vector<std::string> Launcher::change_status(const store::Workspace& workspace, const std::vector<std::string>& ids,
                                                 store::Status target, const Progress& progress) const {
    if (target != store::Status::queued) {
        return slurm::halt_runs(workspace, ids, target, progress);
    }
    store::refuse_mirror(workspace.path());
    for (const auto& assignment : assignments_of(workspace, ids)) {
        assignment.launcher->prepare_resume(workspace, progress);
    }
    return store::requeue_runs(workspace, ids);
}

std::unique_ptr<Launcher> launcher_for(const study::StudyFile& study) {
    const auto destination = study::read_destination(study.on);
    return destination.over_ssh ? ssh::make_launcher()
           : destination.slurm  ? slurm::make_launcher(study.name)
                                : make_local_launcher();
}

std::vector<std::string> change_status(const store::Workspace& workspace, const std::vector<std::string>& ids,
                                       store::Status target, const Progress& progress) {
    const auto keeper = store::is_copy_of_host(workspace.path()) ? ssh::make_launcher() : make_local_launcher();
    return keeper->change_status(workspace, ids, target, progress);
}

std::vector<Assignment> assignments_of(const store::Workspace& workspace, const std::vector<std::string>& ids) {
    std::vector<Assignment> assignments;
    if (ids.empty()) {
        return assignments;
    }
    if (store::is_copy_of_host(workspace.path())) {
        assignments.push_back({ssh::make_launcher(), ids});
        return assignments;
    }
    store::refuse_mirror(workspace.path());
    for (const auto& [study, own] : slurm::by_submitted_study(workspace, ids)) {
        assignments.push_back({study.empty() ? make_local_launcher() : slurm::make_launcher(study), own});
    }
    return assignments;
}

} // namespace eigenscope::launch
