#include "core/launch/preflight/study_check.hpp"

#include "core/base/process.hpp"
#include "core/base/strings.hpp"
#include "core/launch/preflight/downloads.hpp"
#include "core/launch/preflight/task_check.hpp"
#include "core/launch/slurm/client.hpp"
#include "core/launch/ssh/copy.hpp"
#include "core/launch/ssh/launch.hpp"
#include "core/store/mirror.hpp"
#include "core/store/workspace.hpp"
#include "core/study/plan/estimate.hpp"

#include <algorithm>

namespace eigenscope::launch {
namespace {

/// Returns a text that changes when the file does.
std::string file_stamp(const std::filesystem::path& path) {
    std::error_code missing;
    const auto time = std::filesystem::last_write_time(path, missing).time_since_epoch().count();
    return fmt::format("{} {}\n", time, std::filesystem::file_size(path, missing));
}

std::map<std::string, std::uint64_t> downloads_not_agreed(const study::StudyFile& study, const CheckRequest& request) {
    auto downloads = pending_downloads(study);
    std::erase_if(downloads, [&](const auto& download) { return request.may_download.contains(download.first); });
    return downloads;
}

void check_workspace(const std::filesystem::path& folder) {
    auto existing = folder;
    std::error_code unreadable;
    while (!std::filesystem::exists(existing, unreadable) && existing.has_relative_path()) {
        existing = existing.parent_path();
    }
    if (!std::filesystem::is_directory(existing, unreadable)) {
        throw InputError("{} is a file, and the workspace needs a folder; choose another", existing.string());
    }
}

/// The host is not asked, since a name that is still being typed may be another machine's.
Verdict host_verdict(const study::Plan& plan, const study::Destination& destination,
                     const std::filesystem::path& workspace) {
    for (const auto* tool : {"ssh", "rsync"}) {
        if (!find_program(tool)) {
            return {Verdict::State::refused, fmt::format("{} is not on this machine", tool),
                    "A study goes to a server by ssh and rsync. Install both, and check again.", plan.notes};
        }
    }
    const auto folder = ssh::host_folder_for(destination, workspace);
    Verdict verdict{Verdict::State::ready, "Ready to send", ssh::cost_text(plan, workspace), plan.notes};
    verdict.notes.insert(verdict.notes.begin(),
                         fmt::format("Launching checks {0} first. The runs go to {0}:{1}, and the workspace here "
                                     "becomes their copy. They go on when this machine sleeps or is offline.",
                                     destination.host, folder));
    return verdict;
}

Verdict local_verdict(study::Plan& plan, const CheckRequest& request) {
    const bool on_slurm = request.study.on == "slurm";
    study::assume_stored_weights(plan, request.workspace);
    const auto estimate = study::estimate_of(plan, request.workspace);
    if (!estimate.obstacle.empty()) {
        return {Verdict::State::refused, "Not enough room", estimate.obstacle, plan.notes};
    }
    if (on_slurm && !slurm::is_installed()) {
        return {Verdict::State::refused, "Slurm is not on this machine",
                "To submit from here, choose “On a server, over SSH”, name the cluster's login node, and tick "
                "“Submit to Slurm there”.",
                plan.notes};
    }
    Verdict verdict{Verdict::State::ready, on_slurm ? "Ready to submit" : "Ready to launch", estimate.text(),
                    plan.notes};
    verdict.notes.insert(verdict.notes.begin(), estimate.shortfalls.begin(), estimate.shortfalls.end());
    if (on_slurm) {
        verdict.notes.insert(verdict.notes.begin(), "That time is for one run after another on this machine. The jobs "
                                                    "go on when the window is closed.");
    }
    return verdict;
}

Verdict plan_verdict(const CheckRequest& request, const Progress& progress) {
    check_workspace(request.workspace);
    const auto destination = study::split_destination(request.study.on);
    if (!destination.over_ssh) {
        store::refuse_mirror(request.workspace);
    }
    auto plan =
        study::make_plan(request.study, progress, study::locked_settings_of(request.study.name, request.workspace));
    auto verdict =
        destination.over_ssh ? host_verdict(plan, destination, request.workspace) : local_verdict(plan, request);
    if (verdict.state == Verdict::State::ready && store::Workspace::exists(request.workspace) &&
        store::Workspace::open(request.workspace).read_study(request.study.name)) {
        verdict.notes.insert(verdict.notes.begin(),
                             "The workspace has a study of this name, which this one replaces. Its runs stay, and "
                             "those that are finished are not run again.");
    }
    return verdict;
}

} // namespace

class StudyCheck::Memory {
public:
    void look_at_models(const study::StudyFile& study, Findings& findings, const Progress& progress) {
        std::erase_if(models_, [&](const auto& known) { return std::ranges::count(study.models, known.first) == 0; });
        for (const auto& name : study.models) {
            try {
                if (!models_.contains(name)) {
                    progress.advance("Looking up " + name, 0, 0);
                    models_.emplace(name, study::open_model(name, progress));
                }
                findings.models[name] = {models_.at(name).config};
            } catch (const InputError& error) {
                findings.models[name] = {.error = error.what()};
            }
        }
    }

    void look_at_tasks(const CheckRequest& request, Findings& findings,
                       const std::function<void(const Findings&)>& publish, const Progress& progress) {
        const auto& study = request.study;
        const auto model = study.models.empty() ? models_.end() : models_.find(study.models.front());
        std::vector<study::StudyFile> readings;
        std::vector<std::string> keys;
        for (const auto& task : study.tasks) {
            throw_if_cancelled(progress.stop);
            const auto& reading = readings.emplace_back(reading_study(study, task));
            const auto& key = keys.emplace_back(study::study_file_text(reading) + file_stamp(task.train) +
                                                file_stamp(task.eval) + (model == models_.end() ? "" : model->first));
            findings.tasks.push_back(tasks_.contains(key) ? tasks_.at(key) : preview_task(reading));
        }
        publish(findings);
        std::erase_if(tasks_, [&](const auto& known) { return std::ranges::count(keys, known.first) == 0; });
        for (std::size_t index = 0; index < keys.size(); ++index) {
            auto& found = findings.tasks[index];
            if (tasks_.contains(keys[index]) || !downloads_not_agreed(readings[index], request).empty()) {
                continue;
            }
            progress.advance("Reading " + study.tasks[index].name, 0, 0);
            found = survey_task(readings[index], found, model == models_.end() ? nullptr : &model->second, progress);
            if (found.error.empty()) {
                tasks_[keys[index]] = found;
            }
            publish(findings);
        }
    }

private:
    std::map<std::string, study::PlannedModel> models_;
    /// Keyed by everything that the findings depend on.
    std::map<std::string, TaskFindings> tasks_;
};

StudyCheck::StudyCheck() : memory_(std::make_unique<Memory>()) {}

StudyCheck::~StudyCheck() = default;

Verdict StudyCheck::run(const CheckRequest& request, const std::function<void(const Findings&)>& publish,
                        const Progress& progress) {
    using enum Verdict::State;
    try {
        Findings findings;
        memory_->look_at_models(request.study, findings, progress);
        memory_->look_at_tasks(request, findings, publish, progress);
        if (const auto downloads = downloads_not_agreed(request.study, request); !downloads.empty()) {
            return {needs_download, counted(downloads.size(), "task") + " to download", downloads_text(downloads)};
        }
        // Planning would only meet these errors again, after waiting for the same silent server.
        for (const auto& task : findings.tasks) {
            if (!task.error.empty()) {
                return {refused, "The data cannot be used", task.error};
            }
        }
        for (const auto& [name, model] : findings.models) {
            if (!model.config) {
                return {refused, "The model cannot be used", model.error};
            }
        }
        if (!request.incomplete.empty()) {
            return {incomplete, "Not complete yet", request.incomplete};
        }
        progress.advance("Planning the runs", 0, 0);
        return plan_verdict(request, progress);
    } catch (const Cancelled&) {
        throw;
    } catch (const std::exception& error) {
        return {refused, "The study cannot run", error.what()};
    }
}

} // namespace eigenscope::launch
