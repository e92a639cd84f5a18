#include "core/data/label_candidates.hpp"
#include "core/data/labels/label_markers.hpp"
#include "core/data/labels/label_reader.hpp"
#include "core/data/labels/labels.hpp"
#include "core/data/tasks/label_format.hpp"

#include <algorithm>

namespace eigenscope::data {
namespace {

/// A marker such as −1 is a score if it lies within the range of the training scores.
std::vector<std::string> markers_among_scores(const Dataset& train) {
    if (!train.labelled()) {
        return {};
    }
    const auto score_of = [](const Example& example) { return label_number(*example.label).value_or(0); };
    const auto [least, most] = std::ranges::minmax_element(train.examples, {}, score_of);
    std::vector<std::string> scores;
    for (const double marker : score_markers()) {
        if (marker >= score_of(*least) && marker <= score_of(*most)) {
            scores.push_back(score_text(marker));
        }
    }
    return scores;
}

} // namespace

LabelFormat regression_labels() {
    return {.candidates = &LabelCandidates::score_candidates,
            .reader = read_numbers,
            .names_in = [](const std::string& /*label*/) { return std::vector<std::string>(); },
            .real_labels = markers_among_scores};
}

} // namespace eigenscope::data
