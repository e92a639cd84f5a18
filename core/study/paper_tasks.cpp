#include "core/study/paper_tasks.hpp"

#include "core/base/error.hpp"

#include <array>

namespace eigenscope::study {

std::span<const PaperTask> paper_tasks() {
    static constexpr auto tasks = std::to_array<PaperTask>({
        {"rte", "GLUE", "accuracy", 1, 0.5370, 277},
        {"mnli", "GLUE", "mcc", 1, 0.3000},
        {"sst2", "GLUE", "accuracy", 4, 0.5400, 872},
        {"mrpc", "GLUE", "f1", 4, 0.8122, 408},
        {"qnli", "GLUE", "accuracy", 1, 0.5053},
        {"qqp", "GLUE", "f1", 1, 0},
        {"cola", "GLUE", "mcc", 4, 0, 1043},
        {"yelp", "non-GLUE", "accuracy", 1, 0.5280},
        {"chemprot", "non-GLUE", "micro_f1", 1, 0.3445, 1000},
        {"imdb", "non-GLUE", "macro_f1", 1, 0.3394},
        {"ag_news", "non-GLUE", "macro_f1", 2, 0.1044},
        {"scitail", "non-GLUE", "accuracy", 1, 0.6038},
        {"scicite", "non-GLUE", "macro_f1", 2, 0.2466, 916},
    });
    return tasks;
}

const PaperTask* find_paper_task(std::string_view name) {
    const auto found = std::ranges::find(paper_tasks(), name, &PaperTask::name);
    return found == paper_tasks().end() ? nullptr : &*found;
}

std::optional<double> failure_threshold_of(const TaskEntry& task, const std::string& metric) {
    if (!task.failure_threshold) {
        return std::nullopt;
    }
    if (task.failure_threshold != spec::Value("paper")) {
        const spec::Parameter fraction{
            .name = "failure_threshold", .maximum = 1, .maximum_reason = "it is a fraction, such as 0.54 for 54%"};
        return std::get<double>(spec::checked_value(fraction, *task.failure_threshold));
    }
    const auto* known = find_paper_task(task.name);
    if (known == nullptr || known->metric != metric) {
        throw InputError(
            "the paper has no failure threshold for {} by {}; give a fraction, or remove failure_threshold", task.name,
            metric);
    }
    return known->failure_threshold;
}

} // namespace eigenscope::study
