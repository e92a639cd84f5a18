#include "core/spec/task_traits.hpp"

namespace eigenscope::spec {

TaskTraits declare_retrieval() {
    using enum Capability;
    return {.name = "retrieval",
            .capabilities = {documents, scored_from_vectors},
            .single_output = "answers",
            .label_noun = "answer",
            .trivial_name = "pre-trained model",
            .failure_rule = "below the pre-trained model",
            .failure_comparison = "below",
            .head_advice = "Check that it was trained with the task's prompts and pooling."};
}

} // namespace eigenscope::spec
