#pragma once

#include "core/analysis/quantity.hpp"
#include "core/analysis/stats/difference.hpp"
#include "core/base/csv.hpp"

#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace eigenscope::results {

/// The data behind a mean over seeds on one task, for significance tests.
struct CellPart {
    analysis::SeedValues sample;
    /// Reads `sample.without_row` from files, for a statistic that depends on the sampled rows. It must not outlive the
    /// RunTable that made it.
    std::function<std::vector<std::shared_ptr<const std::vector<double>>>()> read_rows;
    /// The score's own variance from the sampling of rows, for use if `read_rows` returns nothing. NaN if it is not
    /// known.
    double unpaired_row_variance = std::numeric_limits<double>::quiet_NaN();
    /// The direction of the bias if the score is on the rows that a run's checkpoint was chosen on, and otherwise
    /// `neither`.
    analysis::Better bias = analysis::Better::neither;
    /// Whether one of the values comes from a run that failed.
    bool has_failed_run = false;
};

/// Words, one number, or a mean with its spread.
struct Cell {
    /// The text of a cell of words. It is empty in a numeric cell.
    std::string words;
    double value = std::numeric_limits<double>::quiet_NaN();
    /// The sample standard deviation; NaN for fewer than two values.
    double deviation = std::numeric_limits<double>::quiet_NaN();
    /// The number of values in the mean, or 0 if the cell is not a mean.
    int count = 0;
    int decimals = 1;
    /// Whether the cell is the best of the methods compared, or not significantly different from it. It is shown in
    /// bold.
    bool best = false;
    /// The ids of the runs that the value comes from.
    std::vector<std::string> runs;
    /// One part for each task in the mean. There are none in a cell that cannot be tested, such as a rank.
    std::vector<CellPart> parts;
    /// Whether the cell was tested against the other methods' cells to decide `best`.
    bool tested = false;

    /// The cell as it is shown: "81.2 ± 0.4 (5)", with the count in brackets, or "–" if there is no value.
    std::string text() const;
};

/// What a table or a summary figure answers. The Results page lists them under these, in this order.
enum class Question { choice, gain, loss, change, cost, papers };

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

    /// The width in LaTeX: "column", "page", or empty to use one column if the table fits.
    std::string width;
    Question question = Question::gain;
    /// Whether the first label that varies names sections, so that the window need not repeat it in each row.
    bool has_sections = false;

    /// The words of the leading label columns that are the same in every row. One label column always stays.
    std::vector<std::string> shared_labels() const;
    /// The title, followed by the shared labels.
    std::string heading() const;
};

/// The numbers are not rounded, and each column of means is followed by columns for the standard deviation and the
/// count.
std::string to_csv(const Table& table);
std::string to_markdown(const Table& table);
/// A table environment that needs the booktabs and graphicx packages. To save width, labels and counts that are the
/// same throughout move to the caption.
std::string to_latex(const Table& full);

/// A table element with its caption.
std::string to_html(const Table& full);

/// A sentence that lists the table's characters that pdflatex cannot typeset, or an empty string.
std::string latex_warning(const Table& table);

} // namespace eigenscope::results
