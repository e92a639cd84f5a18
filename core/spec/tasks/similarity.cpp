#include "core/spec/task_traits.hpp"

namespace eigenscope::spec {

TaskTraits declare_similarity() {
    using enum Capability;
    return {.name = "similarity",
            .capabilities = {numeric_labels, scored_from_vectors},
            .single_output = "score",
            .label_noun = "score",
            .trivial_name = "constant cosine"};
}

} // namespace eigenscope::spec
