#pragma once

#include <span>
#include <string_view>

namespace eigenscope::spec {

/// What the REPINA paper says of one of its 13 tasks, under the catalogue's name.
struct PaperTask {
    std::string_view name;
    /// "GLUE" or "non-GLUE".
    std::string_view group;
    /// Table 3.
    std::string_view metric;
    /// Table 10.
    int batch_size;
    /// Table 11, as printed but as a fraction.
    double failure_threshold;
    /// Where it trains on all rows, which leaves none to choose on: how many to hold out. Otherwise 0.
    int holdout_size = 0;
};

/// In the order of its Table 1.
std::span<const PaperTask> paper_tasks();
/// Null for any other task.
const PaperTask* find_paper_task(std::string_view name);

} // namespace eigenscope::spec
