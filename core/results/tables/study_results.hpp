#pragma once

// The tables and summary figures of the selected study's finished runs. These functions read files, so call them on a
// worker thread.

#include "core/results/display/table.hpp"
#include "core/results/query/query.hpp"

namespace eigenscope::results {

/// Which page shows a table or a summary figure.
enum class Topic { comparison, robustness };

/// A slow table opens every run's last snapshot, so the window shows the quick ones first.
enum class Speed { quick, slow };

struct SummaryFigure {
    /// A file name without extension.
    std::string name;
    Panel panel;
    std::string caption;
    Question question = Question::gain;
};

struct Results {
    std::vector<Table> tables;
    std::vector<SummaryFigure> figures;
    /// Messages about damaged runs and unreadable files. Such runs are left out of whatever needs those files.
    std::vector<std::string> problems;
};

/// A field that is not set lets every result through.
struct ResultFilter {
    std::optional<Topic> topic;
    std::optional<Speed> speed;
};

/// Every table and figure that the runs support. The comparison of methods comes first.
Results results_of(const Source& source, const ResultFilter& filter = {}, const Progress& progress = {});

/// Computes only the named table, and reports any problems as notes. Returns nothing if the study has no such table.
std::optional<Table> table_named(const Source& source, std::string_view name, const Progress& progress = {});

/// Computes only the named figure and its numbered siblings. Returns nothing if the study has no such figure.
std::optional<SummaryFigure> summary_named(const Source& source, std::string_view name, const Progress& progress = {});

} // namespace eigenscope::results
