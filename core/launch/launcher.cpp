#include "core/launch/launcher.hpp"

#include "core/launch/local/queue.hpp"
#include "core/launch/slurm/control.hpp"
#include "core/launch/slurm/launch.hpp"

namespace eigenscope::launch {

std::unique_ptr<Launcher> launcher_for(const study::StudyFile& study) {
    return study.on == "slurm" ? slurm::make_launcher(study.name) : make_local_launcher();
}

std::vector<Assignment> assignments_of(const store::Workspace& workspace, const std::vector<std::string>& ids) {
    std::vector<Assignment> assignments;
    for (const auto& [study, own] : slurm::by_submitted_study(workspace, ids)) {
        assignments.push_back({study.empty() ? make_local_launcher() : slurm::make_launcher(study), own});
    }
    return assignments;
}

} // namespace eigenscope::launch
