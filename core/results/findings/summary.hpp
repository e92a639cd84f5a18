#pragma once

// What the window's first page and the report's opening show. Call these functions on a worker thread.

#include "core/results/findings/finding.hpp"
#include "core/results/tables/study_results.hpp"

namespace eigenscope::results {

/// The answer to "which method should I use?" in one condition.
struct Summary {
    /// The `condition_key`.
    std::string condition;
    /// A finding of the kind "recommendation".
    Finding advice;
    /// The panel has no series if no method's kept share is known.
    SummaryFigure figure;
    Table methods;
};

/// One summary for each of the selected study's conditions in which some run has a score.
std::vector<Summary> summaries_of(const Source& source, const Progress& progress);

/// For several conditions, a sentence that counts the advice by method. For one it is empty.
std::string advice_overview(const std::vector<Summary>& summaries);

} // namespace eigenscope::results
