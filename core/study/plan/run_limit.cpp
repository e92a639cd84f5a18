#include "core/study/plan/run_limit.hpp"

#include "core/study/settings/variants.hpp"

#include <set>
#include <span>

namespace eigenscope::study {
namespace {

double points(const auto& grid) {
    return static_cast<double>(std::max<std::size_t>(grid.size(), 1));
}

double settings_of(const StudyFile& study, const TaskEntry& task, const MethodEntry& method) {
    const auto own = own_keys(method);
    std::set<std::string_view> seen;
    double settings = 1;
    // The most specific table takes precedence.
    for (const auto* grid : {&own, &task.training, &study.training}) {
        for (const auto& [key, values] : *grid) {
            settings *= seen.insert(key).second ? points(values) : 1;
        }
    }
    return settings;
}

/// Every setting runs on the selection seeds, and only the chosen setting runs on the other seeds.
double runs_of_choice(const StudyFile& study, double settings) {
    const double reported = std::max<double>(points(study.seeds), study.successful_seeds.value_or(0));
    return reported + (settings - 1) * points(study.select_seeds.empty() ? study.seeds : study.select_seeds);
}

void refuse_beyond_limit(double runs) {
    if (runs > max_runs) {
        throw InputError(
            "the study has at least {:.0f} runs, and the limit is {}; shorten its grids or seeds, choose on "
            "fewer with select_seeds, or split it into several studies",
            runs, max_runs);
    }
}

} // namespace

void check_size(const StudyFile& study) {
    if (const auto seeds = std::max<std::size_t>(study.seeds.size(), study.successful_seeds.value_or(0));
        seeds > max_study_seeds) {
        throw InputError("the study asks for {} seeds, and the limit is {}; shorten seeds or lower successful_seeds",
                         seeds, max_study_seeds);
    }
    double runs = 0;
    for (const auto& task : study.tasks) {
        const double draws =
            points(task.train_size) * points(task.per_class) * points(task.label_noise) * points(task.data_seed);
        for (const auto& method : study.methods) {
            const double settings = settings_of(study, task, method);
            const double models = points(method.models.empty() ? study.models : method.models);
            runs += task.fine_tune && method.runs_on(task) ? models * draws * runs_of_choice(study, settings) : 0;
        }
    }
    refuse_beyond_limit(runs);
}

std::size_t count_runs(const Plan& plan, std::size_t first, std::size_t earlier) {
    auto runs = static_cast<double>(earlier);
    for (const auto& sweep : std::span(plan.sweeps).subspan(first)) {
        runs += sweep.role == Role::trained ? runs_of_choice(plan.study, points(sweep.trials)) : 1;
    }
    refuse_beyond_limit(runs);
    return static_cast<std::size_t>(runs);
}

} // namespace eigenscope::study
