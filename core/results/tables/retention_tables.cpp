// The trade-off between a task's score and the pre-trained representation: the RankMe that each method recovers, and
// WiSE-FT's interpolation path.

#include "core/base/strings.hpp"
#include "core/results/tables/run_table.hpp"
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

Table rank_won_back(const RunTable& run_table, const spec::SplitName& split) {
    const auto& baseline = run_table.study().baseline;
    const bool held_out = split == spec::holdout_split;
    auto table =
        run_table.table({.name = held_out ? "rank-won-back-held-out" : "rank-won-back",
                         .title = held_out ? "RankMe won back, on held-out rows" : "RankMe won back",
                         .caption = fmt::format(
                             "Won back is the share of {}'s loss in RankMe, relative to the pre-trained model, that "
                             "each method avoids. Scores are in per cent, on the {} rows: {}, failed runs included. "
                             "RankMe is computed from the top layer's uncentred {} vectors. No share is given where {} "
                             "loses less than {:g}% of the pre-trained RankMe.{}",
                             baseline, held_out ? "held-out" : "evaluation", cell_legend, run_table.pooling_words(),
                             baseline, 100 * least_loss, run_table.other_unit_note())},
                        true, {"Method"}, {"Score", "Less the baseline's", "RankMe", "Pre-trained", "Won back (%)"});
    for (const auto condition : run_table.conditions()) {
        for (const auto& series : run_table.series()) {
            if (auto cells = retention_cells(run_table, condition, split, series); cells.front().count > 0) {
                table.rows.push_back(row_of(row_of(run_table.labels(condition, true), {{.words = series}}), cells));
            }
        }
    }
    return table;
}

/// The score or the RankMe of the interpolated model in which the tuned weights have the share `mix`.
Statistic at_mix(const spec::SplitName& split, double mix, bool rankme) {
    const auto metric = [=](const Member& member) { return member.metric(split); };
    const auto read = [=](const Member& member) {
        return shown_value(
            member, {"interpolation", fmt::to_string(mix), split, last_step, rankme ? "rankme" : metric(member)});
    };
    return rankme ? Statistic{read} : Statistic{.read = read, .metric = metric};
}

std::set<double> mixes_of(const RunList& runs, const spec::SplitName& split) {
    std::set<double> mixes;
    for (const auto& member : runs) {
        for (const std::string& mix :
             member.has_split(split) ? variants_of(member, "interpolation") : std::set<std::string>()) {
            mixes.insert(parse_number(mix).value_or(0));
        }
    }
    return mixes;
}

void add_path(const RunTable& run_table, std::size_t condition, const spec::SplitName& split, Table& table,
              Results& results) {
    const auto subject = split + (run_table.conditions().size() > 1 ? ", " + run_table.phrase(condition, true) : "");
    const auto plot_of = [&](std::string_view name, std::string_view title, std::string y_label) {
        return Plot{.name = fmt::format("interpolation-{}-{}-{}", name, condition + 1, store::file_name_for(split)),
                    .title = fmt::format("{} by mix: {}", title, subject),
                    .subject = subject,
                    .x_label = "Share of the tuned weights",
                    .y_label = std::move(y_label)};
    };
    const auto& metric = analysis::find_metric(run_table.study().conditions[condition].metric);
    std::array plots = {plot_of("score", "Score", metric.unit == "%" ? "Score (%)" : metric.label()),
                        plot_of("rankme", "RankMe", "RankMe of " + spec::pooling_title(run_table.pooling(condition)))};
    for (const auto& series : run_table.series()) {
        const auto mixes = mixes_of(run_table.runs(condition, series), split);
        for (const double mix : mixes) {
            auto& row = table.rows.emplace_back(
                row_of(run_table.labels(condition, true),
                       {{.words = split}, {.words = series}, {.words = fmt::format("{:.3g}", mix)}}));
            for (auto& plot : plots) {
                const auto& cell =
                    row.emplace_back(run_table.cell(condition, series, at_mix(split, mix, &plot == &plots[1])));
                auto& line =
                    mix == *mixes.begin() ? plot.series.emplace_back(PlotSeries{.label = series}) : plot.series.back();
                line.x.push_back(mix);
                line.y.push_back(cell.value);
                line.spread.push_back(cell.deviation);
            }
        }
    }
    std::ranges::copy_if(plots, std::back_inserter(results.plots),
                         [](const Plot& plot) { return !plot.series.empty(); });
}

} // namespace

void add_retention_tables(const RunTable& run_table, Results& results) {
    if (run_table.series().size() > 1) {
        results.tables.push_back(rank_won_back(run_table, spec::eval_split));
        results.tables.push_back(rank_won_back(run_table, spec::holdout_split));
    }
    auto path =
        run_table.table({.name = "interpolation",
                         .title = "Between the pre-trained and the tuned weights",
                         .caption = fmt::format(
                             "The score in per cent and the RankMe of the head's input vectors, for models that "
                             "interpolate between the pre-trained weights (mix 0) and the tuned weights (mix 1): {}. "
                             "Choose a mix on the held-out rows only.{}",
                             cell_legend, run_table.other_unit_note())},
                        true, {"Split", "Method", "Mix"}, {"Score", "RankMe"});
    for (const auto condition : run_table.conditions()) {
        for (const auto& [split, hash] : run_table.study().conditions[condition].split_hashes) {
            add_path(run_table, condition, split, path, results);
        }
    }
    results.tables.push_back(std::move(path));
}

} // namespace eigenscope::results
