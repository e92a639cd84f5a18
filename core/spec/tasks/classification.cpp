#include "core/spec/task_traits.hpp"

namespace eigenscope::spec {

TaskTraits declare_classification() {
    using enum Capability;
    return {.name = "classification",
            .capabilities = {class_labels, class_predictions, right_or_wrong, probabilities, debiasing, loss_shows_fit},
            .problem_type = "single_label_classification",
            .label_noun = "class",
            .trivial_name = "majority class",
            .failure_rule = "within a point of the majority class"};
}

} // namespace eigenscope::spec
