#include "core/spec/task_traits.hpp"

namespace eigenscope::spec {

TaskTraits declare_similarity() {
    using enum Capability;
    return {.name = "similarity",
            .capabilities = {numeric_labels, scored_from_vectors},
            .single_output = "score",
            .label_noun = "score",
            .trivial_name = "pre-trained model",
            .failure_rule = "below the pre-trained model",
            .failure_comparison = "below",
            .head_advice = "Check that it was trained with the task's prompts and pooling."};
}

} // namespace eigenscope::spec
