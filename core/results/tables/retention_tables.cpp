// The trade-off between a task's score and the pre-trained representation: the RankMe that each method recovers, and
// the paths back to the pre-trained weights, of WiSE-FT and of traced runs.

#include "core/base/strings.hpp"
#include "core/results/tables/table_group.hpp"
#include "core/results/tables/trade_off_tables.hpp"
#include "core/spec/splits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace eigenscope::results {
namespace {

/// If the baseline loses less than this share of the pre-trained RankMe, a share of that loss would be mostly noise.
constexpr double least_loss = 0.05;

/// Cells for the score, its difference from the baseline's, RankMe, the pre-trained RankMe, and the share recovered.
std::vector<Cell> retention_cells(const RunTable& run_table, std::size_t condition, const spec::SplitName& split,
                                  const std::string& series) {
    const auto& baseline = run_table.study().baseline;
    const auto score = run_table.cell(condition, series, score_on(split));
    const auto tuned = run_table.measure("rankme", split, Stage::tuned);
    const auto rankme = run_table.cell(condition, series, tuned);
    const double pretrained =
        run_table.cell(condition, series, run_table.measure("rankme", split, Stage::pretrained)).value;
    const double left = run_table.cell(condition, baseline, tuned).value;
    const bool compared = series != baseline;
    const bool lost = pretrained - left >= least_loss * pretrained;
    return {score,
            {.value =
                 compared ? score.value - run_table.cell(condition, baseline, score_on(split)).value : store::undefined,
             .decimals = score.decimals,
             .runs = score.runs},
            rankme,
            {.value = pretrained},
            {.value = compared && lost ? 100 * (rankme.value - left) / (pretrained - left) : store::undefined,
             .decimals = 0,
             .runs = rankme.runs}};
}

Table rank_won_back(const spec::SplitName& split, const RunTable& run_table, Table heading) {
    const auto& baseline = run_table.study().baseline;
    const bool held_out = split == spec::holdout_split;
    heading.caption =
        fmt::format("Won back is the share of {}'s loss in RankMe, relative to the pre-trained model, that "
                    "each method avoids. Scores are {}on the {} rows: {}, failed runs included. "
                    "RankMe is computed from the top layer's uncentred {} vectors. No share is given where {} "
                    "loses less than {:g}% of the pre-trained RankMe.{}",
                    baseline, run_table.if_per_cent("in per cent, "), held_out ? "held-out" : "evaluation", cell_legend,
                    run_table.pooling_words(), baseline, 100 * least_loss, run_table.other_unit_note());
    auto table = run_table.table(std::move(heading), true, {"Method"},
                                 {"Score", "Less the baseline's", "RankMe", "Pre-trained", "Won back (%)"});
    for (const auto condition : run_table.conditions()) {
        for (const auto& series : run_table.series()) {
            if (auto cells = retention_cells(run_table, condition, split, series); cells.front().count > 0) {
                table.rows.push_back(row_of(row_of(run_table.labels(condition, true), {{.words = series}}), cells));
            }
        }
    }
    return table;
}

void add_path(const RunTable& run_table, std::size_t condition, const spec::SplitName& split, PlottedTable& plotted) {
    const auto subject = split + (run_table.conditions().size() > 1 ? ", " + run_table.phrase(condition, true) : "");
    const auto figure_of = [&](std::string_view name, std::string_view title, std::string y_label) {
        return SummaryFigure{
            fmt::format("{}-{}-{}-{}", plotted.table.name, name, condition + 1, store::file_name_for(split)),
            {.title = subject,
             .note = fmt::format("{} by mix: {}", title, subject),
             .x = {.label = "Share of the tuned weights"},
             .y = {.label = std::move(y_label)}}};
    };
    const auto& metric = analysis::find_metric(run_table.study().conditions[condition].metric);
    std::array figures = {
        figure_of("score", "Score", metric.unit == "%" ? "Score (%)" : metric.label()),
        figure_of("rankme", "RankMe", "RankMe of " + spec::pooling_title(run_table.pooling(condition))),
        figure_of("kept", "Kept", "Kept (%)")};
    const std::vector<RetentionSet> sets = retention_sets(run_table, condition);
    for (const auto& series : run_table.series()) {
        RunList scored;
        std::ranges::copy_if(run_table.runs(condition, series), std::back_inserter(scored),
                             [&](const Member& own) { return own.has_split(split); });
        const auto mixes = traced_mixes(scored);
        for (const double mix : mixes) {
            const Cell score = run_table.cell(condition, series, task_value_at_mix(split, mix));
            const Cell rankme = run_table.cell(condition, series, task_value_at_mix(split, mix, "rankme"));
            const Cell kept = run_table.cell(condition, series, kept_share(run_table, sets, mix));
            plotted.table.rows.push_back(row_of(
                run_table.labels(condition, true),
                {{.words = split}, {.words = series}, {.words = fmt::format("{:.3g}", mix)}, score, kept, rankme}));
            for (SummaryFigure& figure : figures) {
                if (mix == *mixes.begin()) {
                    figure.panel.series.push_back({.key = {series}});
                }
                add_point(figure.panel.series.back(), mix,
                          std::array{score, rankme, kept}.at(&figure - figures.data()));
            }
        }
    }
    // What is kept does not depend on the split.
    std::ranges::move(std::span(figures).first(split == spec::eval_split ? 3 : 2), std::back_inserter(plotted.figures));
}

PlottedTable interpolation_path(const RunTable& run_table, Table heading) {
    heading.caption =
        fmt::format("The score{}, what was kept, and the RankMe of the head's input vectors, for models that "
                    "interpolate between the pre-trained weights (mix 0) and the tuned weights (mix 1): {}. "
                    "{} Choose a mix on the held-out rows only.{}",
                    run_table.if_per_cent(" in per cent"), cell_legend, kept_caption, run_table.other_unit_note());
    PlottedTable path{
        run_table.table(std::move(heading), true, {"Split", "Method", "Mix"}, {"Score", "Kept (%)", "RankMe"})};
    for (const auto condition : run_table.conditions()) {
        for (const auto& [split, hash] : run_table.study().conditions[condition].split_hashes) {
            add_path(run_table, condition, split, path);
        }
    }
    return path;
}

} // namespace

TableGroup declare_retention_tables() {
    const auto compares = [](const RunTable& run_table) {
        return run_table.series().size() > 1 && !run_table.is_comparison();
    };
    return {
        .tables = {{"rank-won-back", "RankMe won back", std::bind_front(rank_won_back, spec::eval_split), compares,
                    Question::change},
                   {"rank-won-back-held-out", "RankMe won back, on held-out rows",
                    std::bind_front(rank_won_back, spec::holdout_split), compares, Question::change},
                   {"interpolation", "Between the pre-trained and the tuned weights", table_from(interpolation_path)}},
        .figures = {{"interpolation", figures_from(interpolation_path)}},
        .question = Question::loss};
}

} // namespace eigenscope::results
