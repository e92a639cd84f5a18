#pragma once

// How a study's tables and summary figures are declared. Each file in list.inc defines `TableGroup declare_FILE()`.

#include "core/results/statistics/run_table.hpp"
#include "core/results/tables/study_results.hpp"

namespace eigenscope::results {

struct TableMaker {
    /// The name of the table's files, and its name for `show --table`.
    std::string name;
    std::string title;
    /// Completes `heading`, which has the name and the title. A table without any number is left out of the results.
    std::function<Table(const RunTable& run_table, Table heading)> make;
    /// Whether the study has this table. If this is not set, every study has.
    std::function<bool(const RunTable&)> applies;
    /// If this is not set, the group's question applies.
    std::optional<Question> question;
};

/// Makes a figure, or one for each condition, split or the like.
struct FigureMaker {
    /// Each figure has this name, or this name followed by a hyphen and whatever tells it from the others.
    std::string name;
    /// Gives each panel its note, which serves as its heading, its axes and its series. A panel with categories gets
    /// bars, and its series get the study's colours. A figure without any number is left out of the results.
    /// A caption, if one is given, follows the note.
    std::function<std::vector<SummaryFigure>(const RunTable& run_table, const std::string& name)> make;
    /// Whether the caption must say which checkpoints were chosen on the scored rows.
    bool shows_scores = false;
};

/// The tables and figures on one subject. They are made only once a run has finished.
struct TableGroup {
    std::vector<TableMaker> tables;
    std::vector<FigureMaker> figures;
    Question question = Question::gain;
    Topic topic = Topic::comparison;
    Speed speed = Speed::quick;
    /// Whether the group also applies to opened files of embeddings, which have no scores or seeds.
    bool suits_embeddings = false;
};

/// The groups of list.inc, in its order.
const std::vector<TableGroup>& table_groups();

/// A table, with the figures that plot its numbers.
struct PlottedTable {
    Table table;
    std::vector<SummaryFigure> figures;
};

using PlottedTableMaker = PlottedTable (*)(const RunTable& run_table, Table heading);

/// The makers of the two parts of a plotted table. For the figures, the heading has their maker's name.
inline auto table_from(PlottedTableMaker make) {
    return [make](const RunTable& run_table, Table heading) { return make(run_table, std::move(heading)).table; };
}

inline auto figures_from(PlottedTableMaker make) {
    return
        [make](const RunTable& run_table, const std::string& name) { return make(run_table, {.name = name}).figures; };
}

/// Appends the cell's mean and standard deviation to the series.
inline void add_point(Series& series, double x, const Cell& cell) {
    series.x.push_back(x);
    series.y.push_back(cell.value);
    series.spread.push_back(cell.deviation);
}

inline Axis step_axis() {
    return {.label = "Step", .whole = true, .minimum = 0};
}

} // namespace eigenscope::results
