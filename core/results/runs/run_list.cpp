#include "core/results/runs/run_list.hpp"

#include "core/analysis/tasks/task_kind.hpp"
#include "core/base/strings.hpp"
#include "core/evaluation/retention_text.hpp"
#include "core/results/runs/recorded_runs.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {

RunListing list_runs(const store::Workspace& workspace, const Progress& progress) {
    std::vector<store::StudyRecord> studies;
    try {
        studies = workspace.read_studies();
    } catch (const InputError& error) {
        progress.note(error.what());
    }
    auto stored_runs = workspace.read_runs();
    std::vector<const store::RunRecord*> records(stored_runs.size());
    std::ranges::transform(stored_runs, records.begin(), [](const auto& run) { return &run; });
    place_recorded_runs(studies, records);
    std::map<std::string, const store::Condition*> judges;
    for (const auto& study : studies) {
        for (const auto& entry : study.runs) {
            judges.try_emplace(entry.id, &study.conditions[entry.condition]);
        }
    }
    RunListing runs;
    for (auto& run : stored_runs) {
        auto damage = workspace.run(run.id).damage(run);
        const auto* judge = judges[run.id];
        runs.emplace_back(judge != nullptr ? judge->judged(std::move(run)) : std::move(run), std::move(damage));
    }
    return runs;
}

std::string listing_text(const RunListing& runs) {
    std::size_t width = 13;
    for (const auto& [run, damage] : runs) {
        width = std::max(width, run.methods_text().size() + 1);
    }
    constexpr auto line = "{:<14}{:<13}{:<{}}{:<20}{:>5}{:>12}  {}\n";
    auto text = fmt::format(line, "id", "status", "method", width, "task", "seed", "step", "result");
    for (const auto& [run, damage] : runs) {
        const auto& task = run.configuration.task;
        std::vector<std::string> result = {run.error};
        if (const double score = run.score(spec::eval_split, task.metric); run.error.empty() && !std::isnan(score)) {
            result.push_back(fmt::format("{} {}{}", task.metric, analysis::find_metric(task.metric).score_text(score),
                                         run.failed ? " (failed)" : ""));
            result.push_back(run.best_step > 0 ? fmt::format("the best of {} steps", run.last_trained_step) : "");
        }
        result.push_back(evaluation::retention_text(run));
        if (run.error.empty() && run.non_finite_step > 0) {
            result.push_back(fmt::format("diverged at update {}", run.non_finite_step));
        }
        result.push_back(damage.empty() ? "" : "damaged: " + join(damage));
        std::ranges::transform(run.warnings, std::back_inserter(result), &store::PenaltyWarning::text);
        std::erase(result, "");
        text += fmt::format(line, run.id, store::status_name(run.status), run.methods_text(), width, task.name,
                            run.seed, fmt::format("{}/{}", run.step, run.total_steps), join(result, "; "));
    }
    return text;
}

} // namespace eigenscope::results
