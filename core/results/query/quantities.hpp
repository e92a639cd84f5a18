#pragma once

#include "core/analysis/quantity.hpp"
#include "core/store/events.hpp"

#include <functional>

namespace eigenscope::results {

/// One number of one run.
struct Value {
    /// The step, or in a spectrum the eigenvalue's rank.
    int x = 0;
    /// The value, or NaN if it is undefined. Scores are fractions.
    double number = store::undefined;
    /// The number of rows that the value was computed on, or 0 if that does not apply.
    std::size_t n = 0;
};

/// Something that a run has a value of at some steps.
struct Quantity : analysis::QuantityInfo {
    enum class Origin { update, evaluation, retention, pairs, probe_rows, training_batches };

    Origin origin;
    /// Reads the values from a run's events. It is empty for retention, and for quantities of a split: scores,
    /// and measures of the probe rows.
    std::function<std::vector<Value>(const store::History&)> read;

    bool is_score() const { return origin == Origin::evaluation && !read; }
};

/// Stands for whichever metric a study gives the task.
inline constexpr std::string_view task_score = "score";

/// Stands for whichever metric judges a retention task. It is also the name of the evaluation that scores those.
inline constexpr std::string_view retention_score = "retention";

inline constexpr std::string_view evaluation_loss = "eval_loss";

/// All quantities, in the order that menus list them.
const std::vector<Quantity>& quantities();

/// Throws InputError, naming the nearest, if there is no such quantity.
const Quantity& find_quantity(std::string_view name);

} // namespace eigenscope::results
