#include "core/spec/task_traits.hpp"

namespace eigenscope::spec {

TaskTraits declare_retrieval() {
    using enum Capability;
    return {.name = "retrieval",
            .capabilities = {documents, scored_from_vectors},
            .label_noun = "grade",
            .trivial_name = "random order"};
}

} // namespace eigenscope::spec
