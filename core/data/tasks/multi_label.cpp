#include "core/data/label_candidates.hpp"
#include "core/data/labels/label_reader.hpp"
#include "core/data/labels/labels.hpp"
#include "core/data/tasks/label_format.hpp"

namespace eigenscope::data {

LabelFormat multi_label_labels() {
    return {.candidates = &LabelCandidates::set_candidates,
            .reader = read_sets,
            .names_in = set_items,
            .real_labels = &Dataset::known_labels};
}

} // namespace eigenscope::data
