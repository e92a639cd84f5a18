// Figures that compare methods across a study's conditions.

#include "core/results/tables/table_group.hpp"
#include "core/spec/splits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace eigenscope::results {
namespace {

/// More groups of bars than this leave no room for their names in a paper's column.
constexpr std::size_t most_categories = 4;

std::string score_label(const RunTable& run_table, std::size_t condition) {
    const auto& metric = analysis::find_metric(run_table.study().conditions[condition].metric);
    return metric.unit == "%" ? "Evaluation score (%)" : "Evaluation " + metric.label();
}

Panel score_bars(const RunTable& run_table, std::span<const std::size_t> conditions, std::size_t part) {
    Panel panel{.note = part == 1 ? "Scores of all runs, mean ± SD" : fmt::format("Scores of all runs, part {}", part),
                .y = {.label = score_label(run_table, conditions.front())}};
    for (const auto condition : conditions) {
        panel.x.categories.push_back(run_table.phrase(condition, true));
    }
    for (const auto& series : run_table.series()) {
        auto& bars = panel.series.emplace_back(Series{.key = {series}});
        for (const auto condition : conditions) {
            add_point(bars, static_cast<double>(bars.x.size()),
                      run_table.cell(condition, series, score_on(spec::eval_split)));
        }
    }
    return panel;
}

std::vector<SummaryFigure> scores_by_task_figures(const RunTable& run_table, const std::string& name) {
    std::vector<SummaryFigure> figures;
    const std::span conditions = run_table.conditions();
    for (std::size_t first = 0, end = 0; first < conditions.size(); first = end) {
        // Bars share an axis only if they share its unit.
        while (end < std::min(first + most_categories, conditions.size()) &&
               score_label(run_table, conditions[end]) == score_label(run_table, conditions[first])) {
            ++end;
        }
        const std::size_t part = figures.size() + 1;
        figures.push_back({part == 1 ? name : fmt::format("{}-{}", name, part),
                           score_bars(run_table, conditions.subspan(first, end - first), part)});
    }
    return figures;
}

/// One of the grids that a score can be plotted against.
struct GridAxis {
    std::string name;
    std::string label;
    std::function<double(const store::Condition&)> position;
    /// Returns the value of the other grid, which all points of one plot share.
    std::function<std::string(const store::Condition&)> rest;
};

std::vector<SummaryFigure> score_curves(const GridAxis& axis, const RunTable& run_table, const std::string& name) {
    std::map<std::string, std::map<double, std::size_t>> curves;
    for (const auto index : run_table.conditions()) {
        const auto& condition = run_table.study().conditions[index];
        const auto shared =
            fmt::format("{} {} {} {}", condition.model, condition.task, condition.data_seed, axis.rest(condition));
        curves[shared][axis.position(condition)] = index;
    }
    std::vector<SummaryFigure> figures;
    for (const auto& [shared, points] : curves) {
        if (points.size() < 2) {
            continue;
        }
        const auto labels = run_table.labels(points.begin()->second, true);
        const auto last_labels = run_table.labels(points.rbegin()->second, true);
        Panel panel{.note = "Score by " + axis.name,
                    .x = {.label = axis.label},
                    .y = {.label = score_label(run_table, points.begin()->second)}};
        for (std::size_t facet = 0; facet < labels.size(); ++facet) {
            panel.note += labels[facet].words == last_labels[facet].words ? ", " + labels[facet].words : "";
        }
        for (const auto& series : run_table.series()) {
            auto& line = panel.series.emplace_back(Series{.key = {series}});
            for (const auto& [position, condition] : points) {
                add_point(line, position, run_table.cell(condition, series, score_on(spec::eval_split)));
            }
        }
        figures.push_back({fmt::format("{}-{}", name, figures.size() + 1), std::move(panel)});
    }
    return figures;
}

Panel memorisation(const RunTable& run_table, std::size_t condition) {
    Panel panel{.note = run_table.conditions().size() > 1 ? "Memorisation, " + run_table.phrase(condition, true)
                                                          : "Memorisation",
                .x = step_axis(),
                .y = {.label = "False labels predicted (%)"}};
    std::vector<Group> groups;
    for (const auto& series : run_table.series()) {
        auto& group = groups.emplace_back(Key{series});
        for (const auto& member : run_table.runs(condition, series)) {
            group.runs.push_back(member.run().id);
        }
    }
    run_table.try_reading([&] {
        for (Cohort& cohort : ask(run_table.source(), groups, {"memorisation"}).cohorts) {
            for (Value& value : cohort.values | std::views::join) {
                value.number *= 100;
            }
            const Series mean = mean_series(cohort);
            panel.series.push_back({{mean.key.label}, mean.x, mean.y, mean.spread});
        }
    });
    return panel;
}

std::vector<SummaryFigure> memorisation_figures(const RunTable& run_table, const std::string& name) {
    std::vector<SummaryFigure> figures;
    for (const auto condition : run_table.conditions()) {
        if (run_table.study().conditions[condition].label_noise > 0) {
            figures.push_back({fmt::format("{}-{}", name, condition + 1), memorisation(run_table, condition)});
        }
    }
    return figures;
}

} // namespace

TableGroup declare_score_figures() {
    const GridAxis noise{"noise", "Flipped training labels (%)", [](const auto& of) { return 100 * of.label_noise; },
                         [](const auto& of) { return of.size; }};
    const GridAxis size{"size", "Training rows", [](const auto& of) { return static_cast<double>(of.train_rows); },
                        [](const auto& of) { return fmt::to_string(of.label_noise); }};
    return {.figures = {{.name = "scores-by-task", .make = scores_by_task_figures, .shows_scores = true},
                        {.name = "score-by-noise", .make = std::bind_front(score_curves, noise), .shows_scores = true},
                        {.name = "score-by-size", .make = std::bind_front(score_curves, size), .shows_scores = true},
                        {.name = "memorisation", .make = memorisation_figures}}};
}

} // namespace eigenscope::results
