#include "core/data/tasks/label_format.hpp"

namespace eigenscope::data {

LabelFormat regression_labels();

/// In a file of pairs, a label is the grade of one document for one query, which is read as any number is.
LabelFormat retrieval_labels() {
    return regression_labels();
}

} // namespace eigenscope::data
