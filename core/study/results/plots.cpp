// Figures that compare methods across a study's conditions.

#include "core/analysis/statistics.hpp"
#include "core/store/events.hpp"
#include "core/study/results/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::study {
namespace {

/// More groups of bars than this leave no room for their names in a paper's column.
constexpr std::size_t most_categories = 4;

Plot score_bars(const Sheet& sheet, std::span<const std::size_t> conditions, std::size_t part) {
    Plot plot{.name = part == 0 ? "scores-by-task" : fmt::format("scores-by-task-{}", part + 1),
              .title =
                  part == 0 ? "Scores of all runs, mean ± SD" : fmt::format("Scores of all runs, part {}", part + 1),
              .y_label = "Evaluation score (%)"};
    for (const auto condition : conditions) {
        plot.categories.push_back(sheet.phrase(condition, true));
    }
    for (const auto& series : sheet.series()) {
        auto& bars = plot.series.emplace_back(PlotSeries{.label = series});
        for (const auto condition : conditions) {
            const auto cell = sheet.cell(condition, series, {score_on("eval")});
            bars.x.push_back(static_cast<double>(bars.x.size()));
            bars.y.push_back(cell.value);
            bars.spread.push_back(cell.deviation);
        }
    }
    return plot;
}

/// One of the grids that a score can be plotted against.
struct Axis {
    std::string name;
    std::string label;
    std::function<double(const store::Condition&)> position;
    /// What the points of one plot share.
    std::function<std::string(const store::Condition&)> rest;
};

void add_score_curves(const Sheet& sheet, const Axis& axis, Results& results) {
    std::map<std::string, std::map<double, std::size_t>> curves;
    for (const auto index : sheet.conditions()) {
        const auto& condition = sheet.study().conditions[index];
        const auto shared =
            fmt::format("{} {} {} {}", condition.model, condition.task, condition.data_seed, axis.rest(condition));
        curves[shared][axis.position(condition)] = index;
    }
    int number = 0;
    for (const auto& [shared, points] : curves) {
        if (points.size() < 2) {
            continue;
        }
        const auto labels = sheet.labels(points.begin()->second, true);
        const auto last_labels = sheet.labels(points.rbegin()->second, true);
        Plot plot{.name = fmt::format("score-by-{}-{}", axis.name, ++number),
                  .title = "Score by " + axis.name,
                  .x_label = axis.label,
                  .y_label = "Evaluation score (%)"};
        for (std::size_t facet = 0; facet < labels.size(); ++facet) {
            plot.title += labels[facet].words == last_labels[facet].words ? ", " + labels[facet].words : "";
        }
        for (const auto& series : sheet.series()) {
            auto& line = plot.series.emplace_back(PlotSeries{.label = series});
            for (const auto& [position, condition] : points) {
                const auto cell = sheet.cell(condition, series, {score_on("eval")});
                line.x.push_back(position);
                line.y.push_back(cell.value);
                line.spread.push_back(cell.deviation);
            }
        }
        results.plots.push_back(std::move(plot));
    }
}

Plot memorisation(const Sheet& sheet, std::size_t condition) {
    Plot plot{.name = fmt::format("memorisation-{}", condition + 1),
              .title =
                  sheet.conditions().size() > 1 ? "Memorisation, " + sheet.phrase(condition, true) : "Memorisation",
              .x_label = "Step",
              .y_label = "False labels predicted (%)"};
    for (const auto& series : sheet.series()) {
        std::map<int, std::vector<double>> shares;
        for (const auto* run : sheet.runs(condition, series)) {
            store::History history;
            sheet.try_reading([&] { history = store::read_history(sheet.workspace().run(run->id).events_path()); });
            for (const auto& event : history.memorisation) {
                shares[event.step].push_back(100 * event.share);
            }
        }
        PlotSeries line{.label = series};
        for (const auto& [step, values] : shares) {
            line.x.push_back(step);
            line.y.push_back(analysis::mean(values));
            line.spread.push_back(analysis::standard_deviation(values));
        }
        if (!shares.empty()) {
            plot.series.push_back(std::move(line));
        }
    }
    return plot;
}

} // namespace

void add_plots(const Sheet& sheet, Results& results) {
    const std::span conditions = sheet.conditions();
    for (std::size_t first = 0; first < conditions.size(); first += most_categories) {
        const auto count = std::min(most_categories, conditions.size() - first);
        results.plots.push_back(score_bars(sheet, conditions.subspan(first, count), first / most_categories));
    }
    add_score_curves(sheet,
                     {"noise", "Flipped training labels (%)", [](const auto& of) { return 100 * of.label_noise; },
                      [](const auto& of) { return of.size; }},
                     results);
    add_score_curves(sheet,
                     {"size", "Training rows", [](const auto& of) { return static_cast<double>(of.train_rows); },
                      [](const auto& of) { return fmt::to_string(of.label_noise); }},
                     results);
    for (const auto condition : sheet.conditions()) {
        if (sheet.study().conditions[condition].label_noise > 0) {
            results.plots.push_back(memorisation(sheet, condition));
        }
    }
    std::erase_if(results.plots, [](const Plot& plot) {
        return std::ranges::none_of(plot.series, [](const PlotSeries& series) {
            return std::ranges::any_of(series.y, [](double value) { return !std::isnan(value); });
        });
    });
}

} // namespace eigenscope::study
