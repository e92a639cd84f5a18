#pragma once

#include "core/analysis/quantity.hpp"
#include "core/analysis/stats/difference.hpp"
#include "core/base/csv.hpp"

#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace eigenscope::results {

/// What a mean over seeds on one task rests on.
struct CellPart {
    analysis::SeedValues sample;
    /// Gives `sample.without_row`, where rows enter. It reads files, and lives no longer than the RunTable that made
    /// it.
    std::function<std::vector<std::shared_ptr<const std::vector<double>>>()> read_rows;
    /// Where that gives nothing, the variance of this score alone from the choice of rows. NaN if it is not known.
    double unpaired_row_variance = std::numeric_limits<double>::quiet_NaN();
    /// Whether it is a score on the rows that a run's checkpoint was chosen on, and which way that biases it.
    analysis::Better flattered = analysis::Better::neither;
};

/// Words, one number, or a mean with its spread.
struct Cell {
    /// For a cell of words; empty otherwise.
    std::string words;
    double value = std::numeric_limits<double>::quiet_NaN();
    /// The sample standard deviation; NaN for fewer than two values.
    double deviation = std::numeric_limits<double>::quiet_NaN();
    /// How many values the mean is of; 0 for a cell that is no mean.
    int count = 0;
    int decimals = 1;
    /// The best of the methods compared, or not distinguishable from it; shown in bold.
    bool best = false;
    /// The ids of the runs behind it.
    std::vector<std::string> runs;
    /// One for each task that it is the mean over. Empty for a cell that cannot be tested, such as a rank.
    std::vector<CellPart> parts;
    /// Whether it was tested against the other methods' cells, for `best`.
    bool tested = false;

    /// "81.2 ± 0.4 (5)", with the count in brackets; "–" for no value.
    std::string text() const;
};

/// Which page shows a table or plot.
enum class Topic { comparison, robustness };

struct Table {
    /// A file name without extension.
    std::string name;
    std::string title;
    /// What the numbers are, and what was left out.
    std::string caption;
    std::vector<std::string> columns;
    /// How many leading columns name the row rather than hold results.
    std::size_t label_columns = 1;
    std::vector<std::vector<Cell>> rows;
    Topic topic = Topic::comparison;
    /// For LaTeX: "column", "page", or empty for one column if it fits.
    std::string width;

    /// The words of the leading label columns that are the same in every row. One label column always stays.
    std::vector<std::string> shared_labels() const;
    /// The title, followed by those.
    std::string heading() const;
};

/// Unrounded, with columns for the deviation and count beside each column of means.
std::string to_csv(const Table& table);
std::string to_markdown(const Table& table);
/// A table environment that needs the booktabs and graphicx packages. To save width, labels and counts that are the
/// same throughout move to the caption.
std::string to_latex(const Table& full);

/// A table element with its caption.
std::string to_html(const Table& full);

/// Which characters of the table pdflatex cannot set, as a sentence; empty if none.
std::string latex_warning(const Table& table);

} // namespace eigenscope::results
