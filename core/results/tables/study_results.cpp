#include "core/results/tables/study_results.hpp"

#include "core/results/runs/run_origin.hpp"
#include "core/results/tables/table_group.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace eigenscope::results {

#define TABLES(file) TableGroup declare_##file();
#include "core/results/tables/list.inc"
#undef TABLES

namespace {

/// Adds the notes on selection bias and on bold to the caption, and frees the data that only the significance tests
/// needed.
void finish_table(Table& table, const RunTable& run_table) {
    auto cells = table.rows | std::views::join;
    std::set<std::string> runs;
    std::ranges::for_each(cells, [&](const Cell& cell) { runs.insert(cell.runs.begin(), cell.runs.end()); });
    table.caption += selection_bias_note(*run_table.source().contents, run_table.study(), runs);
    if (std::ranges::any_of(cells, &Cell::tested)) {
        table.caption +=
            std::ranges::any_of(cells, &Cell::best)
                ? " Bold marks the best method and those not significantly different from it (p ≥ 0.05, "
                  "Bonferroni-corrected over all pairs of methods). Where no method differs significantly from the "
                  "best, none is bold."
                : " No method is shown to differ from the best, so none is bold. The test needs at least two seeds, "
                  "and its level of 0.05 is Bonferroni-corrected over all pairs of methods.";
        if (std::ranges::any_of(cells | std::views::transform(&Cell::parts) | std::views::join,
                                &CellPart::has_failed_run)) {
            table.caption += " A mean that includes a failed run is never bold, and never counts as the best.";
        }
    }
    std::ranges::for_each(cells, [](Cell& cell) { cell.parts.clear(); });
}

/// Sets the kind of panel, the series' colours and the caption.
void finish_figure(SummaryFigure& figure, const FigureMaker& maker, const RunTable& run_table) {
    const store::StudyRecord& study = run_table.study();
    Panel& panel = figure.panel;
    const std::string bias = maker.shows_scores ? selection_bias_note(*run_table.source().contents, study) : "";
    figure.caption = panel.note + '.' + figure.caption + bias;
    if (panel.kind == PanelKind::trade_off) {
        return;
    }
    panel.kind = panel.x.categories.empty() ? PanelKind::curves : PanelKind::bars;
    // Lines that are not all the study's series, such as retrained heads, take the colours in turn.
    const bool of_the_study = std::ranges::all_of(
        panel.series, [&](const Series& series) { return series_colour(study, series.key.label) != Key::neutral; });
    for (int turn = 0; Series& series : panel.series) {
        series.key.colour = of_the_study ? series_colour(study, series.key.label) : turn++;
    }
}

bool has_numbers(const Table& table) {
    return std::ranges::any_of(table.rows | std::views::join, [](const Cell& cell) { return !std::isnan(cell.value); });
}

bool has_numbers(const Panel& panel) {
    return std::ranges::any_of(panel.series, [](const Series& series) {
        return std::ranges::any_of(series.y, [](double value) { return !std::isnan(value); });
    });
}

/// Says which makers to call. If `table` or `figure` is not set, no maker of that kind is called.
struct WantedMakers {
    ResultFilter filter;
    std::function<bool(const TableMaker&)> table;
    std::function<bool(const FigureMaker&)> figure;
};

void add_group(const RunTable& run_table, const TableGroup& group, const WantedMakers& wanted, Results& results) {
    for (const TableMaker& maker : group.tables) {
        throw_if_cancelled(run_table.stop());
        if (wanted.table && wanted.table(maker) && (!maker.applies || maker.applies(run_table))) {
            if (Table table = maker.make(
                    run_table,
                    {.name = maker.name, .title = maker.title, .question = maker.question.value_or(group.question)});
                has_numbers(table)) {
                finish_table(results.tables.emplace_back(std::move(table)), run_table);
            }
        }
    }
    for (const FigureMaker& maker : group.figures) {
        if (wanted.figure && wanted.figure(maker)) {
            for (SummaryFigure& figure : maker.make(run_table, maker.name)) {
                figure.question = group.question;
                if (has_numbers(figure.panel)) {
                    finish_figure(results.figures.emplace_back(std::move(figure)), maker, run_table);
                }
            }
        }
    }
}

Results made_by(const Source& source, const WantedMakers& wanted, const Progress& progress) {
    Results results;
    const RunTable run_table(source, progress.stop);
    for (const TableGroup& group : table_groups()) {
        const bool passes = wanted.filter.topic.value_or(group.topic) == group.topic &&
                            wanted.filter.speed.value_or(group.speed) == group.speed;
        if (passes && !run_table.conditions().empty() && (group.suits_embeddings || !run_table.is_of_embeddings())) {
            add_group(run_table, group, wanted, results);
        }
    }
    results.problems.assign(run_table.problems().begin(), run_table.problems().end());
    return results;
}

} // namespace

const std::vector<TableGroup>& table_groups() {
    static const std::vector<TableGroup> groups = {
#define TABLES(file) declare_##file(),
#include "core/results/tables/list.inc"
#undef TABLES
    };
    return groups;
}

Results results_of(const Source& source, const ResultFilter& filter, const Progress& progress) {
    const auto every = [](const auto&) { return true; };
    return made_by(source, {filter, every, every}, progress);
}

std::optional<Table> table_named(const Source& source, std::string_view name, const Progress& progress) {
    Results results = made_by(source, {.table = [&](const TableMaker& maker) { return maker.name == name; }}, progress);
    if (results.tables.empty()) {
        return std::nullopt;
    }
    std::ranges::for_each(results.problems, [&](const std::string& problem) { progress.note(problem); });
    return std::move(results.tables.front());
}

std::optional<SummaryFigure> summary_named(const Source& source, std::string_view name, const Progress& progress) {
    const auto may_make_it = [&](const FigureMaker& maker) {
        return name == maker.name || name.starts_with(maker.name + '-');
    };
    Results results = made_by(source, {.figure = may_make_it}, progress);
    const auto found = std::ranges::find(results.figures, name, &SummaryFigure::name);
    return found == results.figures.end() ? std::nullopt : std::optional(std::move(*found));
}

} // namespace eigenscope::results
