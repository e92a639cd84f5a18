#pragma once

#include <map>
#include <string>

namespace eigenscope::store {

/// Stands for a finished run's last step, which early stopping decides only at the end.
inline constexpr int last_step = -1;

/// Names one number that an evaluation gave for a run. The evaluations are declared in core/evaluation.
struct ValueKey {
    std::string evaluation;
    /// Tells apart the evaluation's results on one set, such as the losses that heads were retrained with.
    std::string variant;
    /// The name of the rows: a split of the run's task, or another task.
    std::string set;
    /// 0 is the pre-trained model.
    int step = last_step;
    /// A metric, or a quantity that the evaluation declares.
    std::string quantity;

    auto operator<=>(const ValueKey&) const = default;
};

using EvaluatedValues = std::map<ValueKey, double>;

} // namespace eigenscope::store
