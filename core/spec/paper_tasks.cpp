#include "core/spec/paper_tasks.hpp"

#include <algorithm>
#include <array>

namespace eigenscope::spec {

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

} // namespace eigenscope::spec
