#include "core/data/tasks/label_format.hpp"

namespace eigenscope::data {

LabelFormat regression_labels();

/// The score of a pair is read as any number is.
LabelFormat similarity_labels() {
    return regression_labels();
}

} // namespace eigenscope::data
