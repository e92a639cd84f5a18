#include "core/data/label_candidates.hpp"
#include "core/data/labels/label_reader.hpp"
#include "core/data/labels/labels.hpp"
#include "core/data/tasks/label_format.hpp"

namespace eigenscope::data {

LabelFormat classification_labels() {
    return {.candidates = &LabelCandidates::class_candidates,
            .reader = read_classes,
            .names_in = [](const std::string& label) { return std::vector{label}; },
            .real_labels = [](const Dataset& train) { return label_names(train.examples); }};
}

} // namespace eigenscope::data
