#pragma once

#include "core/data/column_survey.hpp"

namespace eigenscope::data {

/// Finds the columns of a table that could hold its labels. Private to core/data.
class LabelCandidates {
public:
    /// Both arguments must outlive this object.
    LabelCandidates(ColumnSurvey& survey, const ColumnChoice& choice) : survey_(survey), choice_(choice) {}

    /// These return the likeliest columns of classes, of numbers, and of sets of labels.
    Columns class_candidates();
    Columns score_candidates();
    Columns set_candidates();

    /// Returns the indicator columns, if there are several and no other column holds the labels by its name or content.
    Columns find_indicators();
    /// Returns the free columns that hold mostly yes or no.
    Columns doubtful_indicators();
    Columns named_as_labels() const;
    /// Whether some cell holds several labels.
    bool joins_labels(std::size_t column);

private:
    const ColumnProfile& profile(std::size_t column) { return survey_.profile(column); }
    /// Whether the column holds ids, the index that pandas writes, each row's split, or each row's group.
    bool is_bookkeeping(std::size_t column);
    bool could_hold_labels(std::size_t column);
    /// Returns the likeliest column of classes, if its cells hold several labels. Otherwise it is empty.
    Columns joined_class_column();

    ColumnSurvey& survey_;
    const ColumnChoice& choice_;
};

} // namespace eigenscope::data
