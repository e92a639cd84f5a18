// The table that sets the methods side by side, by score and by diversity.

#include "core/base/strings.hpp"
#include "core/results/statistics/diversity.hpp"
#include "core/results/statistics/stages.hpp"
#include "core/results/tables/table_group.hpp"

namespace eigenscope::results {
namespace {

/// Says how REPINA-MLP's network is initialised. A series' name omits `start` where it is the study's default.
std::string start_caption(const RunTable& run_table) {
    std::map<std::string, std::set<std::string>> series_by_start;
    for (const auto condition : run_table.conditions()) {
        for (const auto& series : run_table.series()) {
            for (const auto& member : run_table.runs(condition, series)) {
                const auto& parameters = member.run().configuration.parameters;
                if (member.run().method == "repina-mlp" && !member.run().configuration.imported &&
                    series.find("start =") == std::string::npos) {
                    series_by_start[parameters.contains("start") ? spec::choice_of(parameters, "start") : "glorot"]
                        .insert(series);
                }
            }
        }
    }
    std::string caption;
    for (const auto& [start, series] : series_by_start) {
        caption += fmt::format(" In {}, the MLP starts {}.", join({series.begin(), series.end()}),
                               start == "glorot" ? "at random (Glorot), as in the paper" : "as the identity");
    }
    return caption;
}

/// Names the series that are missing because none of their settings has been chosen yet.
std::string pending_caption(const store::StudyRecord& study) {
    std::set<std::string> pending;
    for (const auto& run : study.runs) {
        const auto decides = [&](const auto& entry) {
            return entry.second.condition == run.condition && entry.second.series == run.series;
        };
        if (!run.setting.empty() && std::ranges::none_of(study.choices, decides)) {
            pending.insert(run.series);
        }
    }
    return pending.empty()
               ? ""
               : fmt::format(
                     " These methods are left out until all their trials have finished and the study is run again to "
                     "choose a setting: {}.",
                     join({pending.begin(), pending.end()}));
}

/// Files of embeddings have no scores, seeds or pre-trained model.
Table embeddings_table(const RunTable& run_table, Table table) {
    table.title = "Embeddings side by side";
    table.caption = diversity_caption(run_table);
    table.columns = {"File"};
    for (const std::string measure : tabulated_measures) {
        table.columns.push_back(tabulated(measure).label());
    }
    for (const std::string& series : run_table.series()) {
        auto& row = table.rows.emplace_back(1, Cell{.words = series});
        for (const std::string measure : tabulated_measures) {
            const Cell cell = run_table.cell(0, series, diversity_of(run_table, measure, Stage::tuned));
            row.push_back({.value = cell.value, .runs = cell.runs});
        }
    }
    return table;
}

Table methods_side_by_side(const RunTable& run_table, Table heading) {
    if (run_table.is_of_embeddings()) {
        return embeddings_table(run_table, std::move(heading));
    }
    std::vector<std::string> names = {"Score"};
    std::vector<StagedStatistic> columns = {
        [](Stage stage) { return score_on(stage == Stage::tuned ? spec::eval_split : ""); }};
    // GM-k and HM-k can mislead without RankMe and the mean norm, so those come first, where a narrow window shows
    // them.
    for (const char* prefix : {"rankme", "centred_rankme", "mean_norm", "gm", "hm"}) {
        for (const std::string measure : tabulated_measures) {
            if (measure.starts_with(prefix)) {
                names.push_back(tabulated(measure).label());
                columns.emplace_back(
                    [&run_table, measure](Stage stage) { return diversity_of(run_table, measure, stage); });
            }
        }
    }
    heading.caption = "Mean ± SD over seeds, with the number of runs in brackets, failed runs included. "
                      "Scores are on the evaluation set" +
                      run_table.if_per_cent(", in per cent") + '.' + run_table.other_unit_note() + ' ' +
                      diversity_caption(run_table) + start_caption(run_table) + pending_caption(run_table.study());
    auto table = run_table.table(std::move(heading), true, {"Method"}, names);
    for (const auto condition : run_table.conditions()) {
        add_method_rows(run_table, condition, columns, table);
    }
    return table;
}

} // namespace

TableGroup declare_comparison_table() {
    return {.tables = {{"comparison", "Methods side by side", methods_side_by_side}}, .suits_embeddings = true};
}

} // namespace eigenscope::results
