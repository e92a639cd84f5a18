#pragma once

#include <span>
#include <string_view>

namespace eigenscope::spec {

/// The REPINA paper's settings for one of its 13 tasks, under the task's name in the catalogue.
struct PaperTask {
    std::string_view name;
    /// "GLUE" or "non-GLUE".
    std::string_view group;
    /// The metric in the paper's Table 3.
    std::string_view metric;
    /// The batch size in Table 10.
    int batch_size;
    /// The threshold in Table 11, as a fraction.
    double failure_threshold;
    /// The number of rows to hold out if the paper trains on all rows, which leaves none to choose settings on.
    /// Otherwise 0.
    int holdout_size = 0;
};

/// Returns the tasks in the order of the paper's Table 1.
std::span<const PaperTask> paper_tasks();
/// Returns null for a task that is not in the paper.
const PaperTask* find_paper_task(std::string_view name);

} // namespace eigenscope::spec
