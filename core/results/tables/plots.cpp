// Figures that compare methods across a study's conditions.

#include "core/analysis/stats/statistics.hpp"
#include "core/results/tables/run_table.hpp"
#include "core/spec/splits.hpp"
#include "core/store/events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace eigenscope::results {
namespace {

/// More groups of bars than this leave no room for their names in a paper's column.
constexpr std::size_t most_categories = 4;

std::string score_label(const RunTable& run_table, std::size_t condition) {
    const auto& metric = analysis::find_metric(run_table.study().conditions[condition].metric);
    return metric.unit == "%" ? "Evaluation score (%)" : "Evaluation " + metric.label();
}

Plot score_bars(const RunTable& run_table, std::span<const std::size_t> conditions, std::size_t part) {
    Plot plot{.name = part == 0 ? "scores-by-task" : fmt::format("scores-by-task-{}", part + 1),
              .title =
                  part == 0 ? "Scores of all runs, mean ± SD" : fmt::format("Scores of all runs, part {}", part + 1),
              .y_label = score_label(run_table, conditions.front())};
    for (const auto condition : conditions) {
        plot.categories.push_back(run_table.phrase(condition, true));
    }
    for (const auto& series : run_table.series()) {
        auto& bars = plot.series.emplace_back(PlotSeries{.label = series});
        for (const auto condition : conditions) {
            const auto cell = run_table.cell(condition, series, score_on(spec::eval_split));
            bars.x.push_back(static_cast<double>(bars.x.size()));
            bars.y.push_back(cell.value);
            bars.spread.push_back(cell.deviation);
        }
    }
    return plot;
}

/// One of the grids that a score can be plotted against.
struct GridAxis {
    std::string name;
    std::string label;
    std::function<double(const store::Condition&)> position;
    /// Returns the value of the other grid, which all points of one plot share.
    std::function<std::string(const store::Condition&)> rest;
};

void add_score_curves(const RunTable& run_table, const GridAxis& axis, Results& results) {
    std::map<std::string, std::map<double, std::size_t>> curves;
    for (const auto index : run_table.conditions()) {
        const auto& condition = run_table.study().conditions[index];
        const auto shared =
            fmt::format("{} {} {} {}", condition.model, condition.task, condition.data_seed, axis.rest(condition));
        curves[shared][axis.position(condition)] = index;
    }
    int number = 0;
    for (const auto& [shared, points] : curves) {
        if (points.size() < 2) {
            continue;
        }
        const auto labels = run_table.labels(points.begin()->second, true);
        const auto last_labels = run_table.labels(points.rbegin()->second, true);
        Plot plot{.name = fmt::format("score-by-{}-{}", axis.name, ++number),
                  .title = "Score by " + axis.name,
                  .x_label = axis.label,
                  .y_label = score_label(run_table, points.begin()->second)};
        for (std::size_t facet = 0; facet < labels.size(); ++facet) {
            plot.title += labels[facet].words == last_labels[facet].words ? ", " + labels[facet].words : "";
        }
        for (const auto& series : run_table.series()) {
            auto& line = plot.series.emplace_back(PlotSeries{.label = series});
            for (const auto& [position, condition] : points) {
                const auto cell = run_table.cell(condition, series, score_on(spec::eval_split));
                line.x.push_back(position);
                line.y.push_back(cell.value);
                line.spread.push_back(cell.deviation);
            }
        }
        results.plots.push_back(std::move(plot));
    }
}

Plot memorisation(const RunTable& run_table, std::size_t condition) {
    Plot plot{.name = fmt::format("memorisation-{}", condition + 1),
              .title = run_table.conditions().size() > 1 ? "Memorisation, " + run_table.phrase(condition, true)
                                                         : "Memorisation",
              .x_label = "Step",
              .y_label = "False labels predicted (%)"};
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
            plot.series.push_back({mean.key.label, mean.x, mean.y, mean.spread});
        }
    });
    return plot;
}

} // namespace

void add_plots(const RunTable& run_table, Results& results) {
    const std::span conditions = run_table.conditions();
    for (std::size_t first = 0, part = 0, end = 0; first < conditions.size(); first = end) {
        // Bars share an axis only if they share its unit.
        while (end < std::min(first + most_categories, conditions.size()) &&
               score_label(run_table, conditions[end]) == score_label(run_table, conditions[first])) {
            ++end;
        }
        results.plots.push_back(score_bars(run_table, conditions.subspan(first, end - first), part++));
    }
    add_score_curves(run_table,
                     {"noise", "Flipped training labels (%)", [](const auto& of) { return 100 * of.label_noise; },
                      [](const auto& of) { return of.size; }},
                     results);
    add_score_curves(run_table,
                     {"size", "Training rows", [](const auto& of) { return static_cast<double>(of.train_rows); },
                      [](const auto& of) { return fmt::to_string(of.label_noise); }},
                     results);
    for (const auto condition : run_table.conditions()) {
        if (run_table.study().conditions[condition].label_noise > 0) {
            results.plots.push_back(memorisation(run_table, condition));
        }
    }
    std::erase_if(results.plots, [](const Plot& plot) {
        return std::ranges::none_of(plot.series, [](const PlotSeries& series) {
            return std::ranges::any_of(series.y, [](double value) { return !std::isnan(value); });
        });
    });
}

} // namespace eigenscope::results
