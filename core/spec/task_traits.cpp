#include "core/spec/task_traits.hpp"

#include "core/base/named.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace eigenscope::spec {
namespace {

std::string_view capability_words(Capability capability) {
    switch (capability) {
    case Capability::class_labels:
    case Capability::class_predictions:
    case Capability::debiasing:
        return "classes";
    case Capability::label_sets:
        return "sets of labels";
    case Capability::numeric_labels:
    case Capability::standardising:
        return "labels that are numbers";
    case Capability::right_or_wrong:
        return "predictions that are right or wrong";
    case Capability::probabilities:
        return "probabilities";
    case Capability::loss_shows_fit:
        return "a loss that shows how well the rows are fitted";
    case Capability::scored_from_vectors:
        return "a task that is scored from vectors";
    case Capability::documents:
        return "queries and documents";
    }
    throw std::logic_error("a capability has no words");
}

} // namespace

#define TASK(name) TaskTraits declare_##name();
#include "core/spec/tasks/list.inc"
#undef TASK

std::string TaskTraits::refusal(std::string_view what, Capability needed) const {
    return fmt::format("{} needs {}, and the task is {}", what, capability_words(needed), name);
}

std::span<const TaskTraits> task_traits() {
    static const std::array declared = {
#define TASK(name) declare_##name(),
#include "core/spec/tasks/list.inc"
#undef TASK
    };
    return declared;
}

std::size_t task_position(std::string_view kind) {
    const auto all = task_traits();
    return kind.empty() ? 0 : &find_named(all, "kind of task", kind) - all.data();
}

const TaskTraits& traits_of(std::string_view kind) {
    return task_traits()[task_position(kind)];
}

const TaskTraits& first_kind_with(Capability capability) {
    const auto all = task_traits();
    const auto found = std::ranges::find_if(all, [&](const TaskTraits& kind) { return kind.has(capability); });
    if (found == all.end()) {
        throw std::logic_error(fmt::format("no kind of task has {}", capability_words(capability)));
    }
    return *found;
}

} // namespace eigenscope::spec
