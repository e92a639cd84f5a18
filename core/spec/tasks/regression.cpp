#include "core/spec/task_traits.hpp"

namespace eigenscope::spec {

TaskTraits declare_regression() {
    using enum Capability;
    return {.name = "regression",
            .capabilities = {numeric_labels, standardising},
            .single_output = "score",
            .problem_type = "regression",
            .trivial_name = "mean label",
            .failure_rule = "barely better than a constant prediction",
            .failure_comparison = "little or no better than",
            .head_advice = "Check that the checkpoint predicts in the labels' units."};
}

} // namespace eigenscope::spec
