// What fine-tuning did to the diversity of the representations.

#include "core/base/strings.hpp"
#include "core/results/query/recorded_measures.hpp"
#include "core/results/tables/ranks.hpp"
#include "core/results/tables/stages.hpp"
#include "core/spec/splits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace eigenscope::results {
namespace {

/// The measure as tables show it. They have one decimal, so a share is given in per cent.
analysis::QuantityInfo tabulated(const std::string& name) {
    analysis::QuantityInfo info = analysis::find_measure(name);
    info.unit = name.starts_with("top_share") ? "%" : info.unit;
    return info;
}

Statistic diversity_of(const RunTable& run_table, const std::string& name, Stage stage) {
    return shown_as(tabulated(name), run_table.measure(name, spec::eval_split, stage));
}

std::string diversity_caption(const RunTable& run_table) {
    std::set<std::size_t> sizes;
    bool capped = false;
    std::size_t left_out = 0;
    const auto mean_norm = run_table.measure("mean_norm", spec::eval_split, Stage::tuned).read;
    for (const auto condition : run_table.conditions()) {
        const auto rows = run_table.probe_rows(condition, spec::eval_split);
        sizes.insert(rows);
        for (const auto& member : run_table.runs(condition)) {
            capped = capped || std::cmp_less(rows, member.run().configuration.model.hidden_size);
            left_out += member.run().diversity.contains(spec::eval_split) && std::isnan(mean_norm(member)) ? 1 : 0;
        }
    }
    return fmt::format(
        "Diversity is measured from the {} vectors on n = {} {}{}. GM-k and HM-k grow with n and with the vectors' "
        "length, so read them beside RankMe and the mean norm.{}",
        run_table.is_of_embeddings() ? "uncentred" : "top layer's uncentred " + run_table.pooling_words(),
        sizes.size() == 1 ? std::to_string(*sizes.begin()) : fmt::format("{} to {}", *sizes.begin(), *sizes.rbegin()),
        run_table.probed_rows_words(), capped ? ", fewer than the dimensions, which caps the rank" : "",
        left_out == 0 ? ""
                      : fmt::format(" The table leaves out {} measured on other probe rows, whose vectors were not "
                                    "kept.",
                                    counted(left_out, "run")));
}

Table diversity_table(const RunTable& run_table, bool by_task) {
    auto table = run_table.table({.name = by_task ? "diversity-by-task" : "diversity",
                                  .title = by_task ? "Diversity by task" : "Diversity, averaged over tasks",
                                  .caption = "Failed runs are included. " + diversity_caption(run_table)},
                                 by_task, {"Measure"}, with_pretrained(run_table.series()));
    auto groups = run_table.task_groups();
    if (by_task) {
        groups.clear();
        for (const auto condition : run_table.conditions()) {
            groups.push_back({condition});
        }
    }
    for (const std::string measure : recorded_measures) {
        for (const auto& group : groups) {
            table.rows.push_back(row_of(
                row_of(run_table.labels(group.front(), by_task), {{.words = tabulated(measure).label()}}),
                mean_cells(run_table, group, {[&](Stage stage) { return diversity_of(run_table, measure, stage); }})));
        }
    }
    return table;
}

Table diversity_ranks(const RunTable& run_table) {
    auto table = run_table.table({.name = "average-rank-diversity",
                                  .title = "Average rank by diversity",
                                  .caption = fmt::format("Rank by each measure's mean, failed runs included, {} {}",
                                                         rank_legend, diversity_caption(run_table))},
                                 false, {"Measure"}, run_table.series());
    for (const auto& group : run_table.task_groups()) {
        for (const std::string measure : recorded_measures) {
            if (tabulated(measure).better == Better::neither) {
                continue;
            }
            const auto cells = [&](std::size_t condition) {
                return run_table.cells(condition, diversity_of(run_table, measure, Stage::tuned));
            };
            table.rows.push_back(
                row_of(row_of(run_table.labels(group.front(), false), {{.words = tabulated(measure).label()}}),
                       rank_cells(run_table, group, cells, tabulated(measure).better)));
        }
    }
    return table;
}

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
Table embeddings_table(const RunTable& run_table) {
    Table table{.name = "comparison",
                .title = "Embeddings side by side",
                .caption = diversity_caption(run_table),
                .columns = {"File"}};
    for (const std::string measure : recorded_measures) {
        table.columns.push_back(tabulated(measure).label());
    }
    for (const std::string& series : run_table.series()) {
        auto& row = table.rows.emplace_back(1, Cell{.words = series});
        for (const std::string measure : recorded_measures) {
            const Cell cell = run_table.cell(0, series, diversity_of(run_table, measure, Stage::tuned));
            row.push_back({.value = cell.value, .runs = cell.runs});
        }
    }
    return table;
}

} // namespace

void add_comparison(const RunTable& run_table, Results& results) {
    if (run_table.is_of_embeddings()) {
        results.tables.push_back(embeddings_table(run_table));
        return;
    }
    std::vector<std::string> names = {"Score"};
    std::vector<StagedStatistic> columns = {
        [](Stage stage) { return score_on(stage == Stage::tuned ? spec::eval_split : ""); }};
    // GM-k and HM-k can mislead without RankMe and the mean norm, so those come first, where a narrow window shows
    // them.
    for (const char* prefix : {"rankme", "mean_norm", "gm", "hm"}) {
        for (const std::string measure : recorded_measures) {
            if (measure.starts_with(prefix)) {
                names.push_back(tabulated(measure).label());
                columns.emplace_back(
                    [&run_table, measure](Stage stage) { return diversity_of(run_table, measure, stage); });
            }
        }
    }
    auto table =
        run_table.table({.name = "comparison",
                         .title = "Methods side by side",
                         .caption = "Mean ± SD over seeds, with the number of runs in brackets, failed runs included. "
                                    "Scores are on the evaluation set, in per cent." +
                                    run_table.other_unit_note() + ' ' + diversity_caption(run_table) +
                                    start_caption(run_table) + pending_caption(run_table.study())},
                        true, {"Method"}, names);
    for (const auto condition : run_table.conditions()) {
        add_method_rows(run_table, condition, columns, table);
    }
    results.tables.push_back(std::move(table));
}

void add_representation_tables(const RunTable& run_table, Results& results) {
    if (run_table.task_groups().size() < run_table.conditions().size()) {
        results.tables.push_back(diversity_table(run_table, false));
    }
    results.tables.push_back(diversity_table(run_table, true));
    if (run_table.compares_over_tasks()) {
        results.tables.push_back(diversity_ranks(run_table));
    }
}

} // namespace eigenscope::results
