#pragma once

#include "core/analysis/quantity.hpp"
#include "core/store/events.hpp"

#include <functional>

namespace eigenscope::results {

/// One number of one run.
struct Value {
    /// Its step, or in a spectrum its rank.
    int x = 0;
    /// Scores are fractions. NaN where it is undefined.
    double number = store::undefined;
    /// The rows that it was taken on; 0 where that does not apply.
    std::size_t n = 0;
};

/// Something that a run has a value of at some steps.
struct Quantity : analysis::QuantityInfo {
    enum class Origin { update, evaluation, probe_rows, training_batches };

    Origin origin;
    /// Reads it from a run's events. Empty for what is of a split: scores, and the measures of the probe rows.
    std::function<std::vector<Value>(const store::History&)> read;

    bool is_score() const { return origin == Origin::evaluation && !read; }
};

/// Stands for whichever metric a study gives the task.
inline constexpr std::string_view task_score = "score";

inline constexpr std::string_view evaluation_loss = "eval_loss";

/// In the order of menus.
const std::vector<Quantity>& quantities();

/// Throws InputError, naming the nearest, if there is no such quantity.
const Quantity& find_quantity(std::string_view name);

} // namespace eigenscope::results
