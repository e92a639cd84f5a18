#include "core/spec/task_traits.hpp"

namespace eigenscope::spec {

TaskTraits declare_multi_label() {
    using enum Capability;
    return {.name = "multi-label",
            // The loss shows no fit: it always falls at once, as the head learns that most labels are absent.
            .capabilities = {label_sets, right_or_wrong, probabilities},
            .problem_type = "multi_label_classification",
            .trivial_name = "commonest labels",
            .failure_rule = "within a point of always predicting the commonest labels"};
}

} // namespace eigenscope::spec
