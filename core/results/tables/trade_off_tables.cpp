#include "core/results/tables/trade_off_tables.hpp"

#include "core/base/strings.hpp"
#include "core/results/display/front.hpp"
#include "core/results/tables/table_group.hpp"
#include "core/results/wording/names.hpp"

#include <algorithm>
#include <limits>

namespace eigenscope::results {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

bool is_advised(const TradeOff& trade, const Standing& method) {
    return trade.advised && &method == &trade.methods[*trade.advised];
}

std::string standing_words(const TradeOff& trade, const Standing& method) {
    if (is_advised(trade, method)) {
        return trade.methods.size() == 1 ? "the only method" : "advised";
    }
    if (method.status == Standing::Status::failed) {
        return std::cmp_equal(method.failed_runs, method.score.count)
                   ? "failed"
                   : fmt::format("failed in {} of {}", method.failed_runs, method.score.count);
    }
    if (method.status == Standing::Status::scores_worse) {
        return "scores worse";
    }
    if (method.kept.count == 0 || !trade.advised) {
        return "not shown to score worse";
    }
    const bool keeps_less =
        estimated_difference(trade.methods[*trade.advised].kept, method.kept, unbounded).verdict() == "higher";
    return trade.nothing_lost ? "keeps all" : keeps_less ? "keeps less" : "may keep less";
}

/// The cell without the data of significance tests, which must not outlive the RunTable.
Cell bare(Cell cell) {
    cell.parts.clear();
    return cell;
}

Estimate score_estimate(const TradeOff& trade, const Standing& method) {
    return estimate_of(method.score, {trade.metric.shown(trade.metric.least), trade.metric.shown(trade.metric.most)});
}

Estimate kept_estimate(const Standing& method) {
    return estimate_of(method.kept, {std::min(0.0, method.kept.value), unbounded});
}

Series method_point(const RunTable& run_table, const TradeOff& trade, const Standing& method) {
    using Kind = TradeOffRole::Kind;
    const analysis::Interval kept = kept_estimate(method).interval;
    const analysis::Interval score = score_estimate(trade, method).interval;
    return {.key = {method.series, series_colour(run_table.study(), method.series)},
            .x = {method.kept.value},
            .y = {method.score.value},
            .spread = {method.score.deviation},
            .runs = {method.score.count},
            .trade_off = {.kind = method.status == Standing::Status::failed               ? Kind::failed
                                  : is_advised(trade, method) && trade.methods.size() > 1 ? Kind::advised
                                                                                          : Kind::method,
                          .points = {{kept.low, kept.high, score.low, score.high}}}};
}

/// The series has no points if the run has not been traced.
Series path_back(const RunTable& run_table, const TradeOff& trade, const std::string& series, const Member& member) {
    const store::StudyRecord& study = run_table.study();
    Series path{.key = {series, series_colour(study, series)},
                .trade_off = {.kind = TradeOffRole::Kind::path, .run = member.run().id}};
    for (const double mix : traced_mixes({member})) {
        const double kept = kept_share(run_table, trade.sets, mix).read(member);
        const double score = task_value_at_mix(spec::eval_split, mix).read(member);
        if (!std::isnan(kept + score)) {
            path.x.push_back(kept);
            path.y.push_back(score);
            path.trade_off.points.push_back({.mix = mix});
        }
    }
    if (!path.x.empty()) {
        path.trade_off.run_label =
            run_label(*run_table.source().contents, {study.name, condition_key(member.condition)}, member.run().id);
    }
    return path;
}

std::string intervals_caption(const TradeOff& trade) {
    const bool few = std::ranges::any_of(
        trade.methods, [](const Standing& method) { return std::cmp_less(method.score.count, useful_seeds); });
    return few ? "95% confidence intervals, which with fewer than three seeds are over rows and hold only for these "
                 "runs"
               : "95% confidence intervals over seeds and rows";
}

Table trade_off_table(const RunTable& run_table, Table heading) {
    heading.caption = fmt::format(
        "Scores are on the evaluation set{}: {}, failed runs included.{} {} From and To bound 95% confidence intervals "
        "over seeds and rows. With fewer than three seeds they are over rows, and hold only for these runs. The "
        "advised method keeps most among those that are not shown to score worse.",
        run_table.if_per_cent(", in per cent"), cell_legend, run_table.other_unit_note(), kept_caption);
    Table table = run_table.table(std::move(heading), true, {"Method"},
                                  {"Score", "Score from", "Score to", "Kept (%)", "Kept from", "Kept to", "Standing"});
    for (const std::size_t condition : run_table.conditions()) {
        const TradeOff trade = trade_off_in(run_table, condition);
        if (!trade.has_kept_shares()) {
            continue;
        }
        for (const Standing& method : trade.methods) {
            auto& row = table.rows.emplace_back(row_of(run_table.labels(condition, true), {{.words = method.series}}));
            for (const auto& [cell, estimate] :
                 {std::pair(method.score, score_estimate(trade, method)), {method.kept, kept_estimate(method)}}) {
                row.insert(row.end(),
                           {cell,
                            {.value = estimate.interval.low, .decimals = cell.decimals, .runs = cell.runs},
                            {.value = estimate.interval.high, .decimals = cell.decimals, .runs = cell.runs}});
            }
            row.push_back({.words = standing_words(trade, method), .runs = method.score.runs});
        }
    }
    return table;
}

std::vector<SummaryFigure> trade_off_figures(const RunTable& run_table, const std::string& /*name*/) {
    std::vector<SummaryFigure> figures;
    for (const std::size_t condition : run_table.conditions()) {
        figures.push_back(trade_off_figure(run_table, condition, trade_off_in(run_table, condition)));
    }
    return figures;
}

} // namespace

Table standings_table(const RunTable& run_table, std::size_t condition, const TradeOff& trade) {
    Table table{.name = "standings",
                .title = "The methods",
                .columns = {"Method", "Standing", trade.metric.label()},
                .label_columns = 1};
    table.caption = fmt::format("Each cell is the {}.", cell_legend);
    std::vector<Cell> pretrained{{.words = "Pre-trained"}, {}, {.value = trade.pretrained_score}};
    if (trade.has_kept_shares()) {
        table.caption += fmt::format(" Kept is the share of the pre-trained model's {}.", kept_words(trade.sets));
        table.columns.emplace_back("Kept (%)");
        pretrained.push_back({.value = 100});
    }
    for (const Standing& method : trade.methods) {
        auto& row = table.rows.emplace_back(std::vector<Cell>{
            {.words = method.series, .best = is_advised(trade, method), .runs = method.score.runs},
            {.words = standing_words(trade, method), .best = is_advised(trade, method), .runs = method.score.runs},
            bare(method.score)});
        if (trade.has_kept_shares()) {
            row.push_back(bare(method.kept));
        }
    }
    for (const RetentionSet& set : trade.sets) {
        table.columns.push_back(set.title());
        Cell& before = pretrained.emplace_back();
        for (std::size_t row = 0; row < trade.methods.size(); ++row) {
            const std::string& series = trade.methods[row].series;
            table.rows[row].push_back(bare(run_table.cell(condition, series, set.score(Stage::tuned))));
            if (std::isnan(before.value)) {
                before.value = run_table.cell(condition, series, set.score(Stage::pretrained)).value;
            }
        }
        table.caption +=
            set.is_informative ? "" : fmt::format(" The pre-trained model's {} is near chance.", set.words());
    }
    if (!trade.sets.empty()) {
        table.rows.insert(table.rows.begin(), std::move(pretrained));
    }
    return table;
}

SummaryFigure trade_off_figure(const RunTable& run_table, std::size_t condition, const TradeOff& trade) {
    const bool several = run_table.study().conditions.size() > 1;
    const std::string subject = several ? condition_names(run_table.study()).at(condition) : "";
    SummaryFigure figure{
        several ? fmt::format("{}-{}", trade_off_name, condition + 1) : std::string(trade_off_name),
        {.kind = PanelKind::trade_off,
         .title = subject,
         .note = "Score against what was kept" + (several ? ": " + subject : ""),
         .x = {.label = fmt::format("Kept of the {} (%)", kept_words(trade.sets))},
         .y = {.label = fmt::format("{} on {}{}", trade.metric.title, run_table.study().conditions[condition].task,
                                    trade.metric.unit == "%" ? " (%)" : ""),
               .lower_is_better = trade.metric.better == Better::lower}}};
    if (!trade.has_kept_shares()) {
        return figure;
    }
    auto& series = figure.panel.series;
    for (const Standing& method : trade.methods) {
        if (method.kept.count > 0) {
            series.push_back(method_point(run_table, trade, method));
        }
        for (const Member& member : run_table.runs(condition, method.series)) {
            if (Series path = path_back(run_table, trade, method.series, member); !path.x.empty()) {
                series.push_back(std::move(path));
            }
        }
    }
    const auto has = [&](TradeOffRole::Kind kind) {
        return std::ranges::any_of(series, [&](const Series& own) { return own.trade_off.kind == kind; });
    };
    figure.caption = fmt::format(
        " Bars are {}.{}{}{}", intervals_caption(trade),
        has(TradeOffRole::Kind::advised) ? " The ring marks the advice." : "",
        has(TradeOffRole::Kind::failed) ? " An open marker is a method that failed." : "",
        has(TradeOffRole::Kind::path)
            ? " A thin line is one run's path back to the pre-trained weights, labelled with the tuned weights' share."
            : "");
    series.push_back({.key = pretrained_key(),
                      .x = {100},
                      .y = {trade.pretrained_score},
                      .trade_off = {.kind = TradeOffRole::Kind::pretrained, .points = {{}}}});
    renew_front(figure.panel);
    return figure;
}

TableGroup declare_trade_off_tables() {
    return {.tables = {{std::string(trade_off_name), "Score against what was kept", trade_off_table}},
            .figures = {{std::string(trade_off_name), trade_off_figures, true}},
            .question = Question::choice,
            .speed = Speed::slow};
}

} // namespace eigenscope::results
