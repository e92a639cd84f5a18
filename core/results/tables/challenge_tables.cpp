// How models fare on challenge sets: where they err, and what their geometry there looks like.

#include "core/base/strings.hpp"
#include "core/evaluation/evaluation.hpp"
#include "core/results/tables/table_group.hpp"
#include "core/store/snapshot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

std::vector<std::string> splits_with_classes(const RunTable& run_table, std::size_t condition) {
    return run_table.kind(condition).has(spec::Capability::class_predictions) ? run_table.splits(condition)
                                                                              : std::vector<std::string>();
}

Table in_and_out(const RunTable& run_table, Table heading) {
    heading.caption =
        fmt::format("The task's metric on its evaluation set and its further splits{}: {}. Failed runs are included.{}",
                    run_table.if_per_cent(", in per cent"), cell_legend, run_table.other_unit_note());
    auto table = run_table.table(std::move(heading), true, {"Evaluated on"}, run_table.series());
    for (const auto condition : run_table.conditions()) {
        const auto splits = run_table.splits(condition);
        for (const auto& split : splits.size() > 1 ? splits : std::vector<std::string>()) {
            table.rows.push_back(run_table.row(condition, {split}, score_on(split)));
        }
    }
    return table;
}

/// Rows' positions by column, value and label. The column "" holds each label's rows.
using Slices = std::map<std::tuple<std::string, std::string, std::string>, std::vector<std::size_t>>;

Slices slices_of(const std::vector<store::Row>& rows, const std::vector<std::string>& columns) {
    Slices slices;
    for (std::size_t position = 0; position < rows.size(); ++position) {
        const auto& row = rows[position];
        slices[{"", "", row.label}].push_back(position);
        for (const auto& [column, value] : row.columns) {
            if (std::ranges::count(columns, column) > 0) {
                slices[{column, value, row.label}].push_back(position);
            }
        }
    }
    return slices;
}

/// The columns that the study lists for a breakdown. Other columns may hold personal data, which must stay out of
/// reports.
std::vector<std::string> named_columns(const RunTable& run_table, std::size_t condition, const spec::SplitName& split) {
    const auto& named = run_table.study().conditions[condition].breakdown;
    return named.contains(split) ? named.at(split) : std::vector<std::string>();
}

void add_breakdown(const RunTable& run_table, std::size_t condition, const spec::SplitName& split, Table& table) {
    std::map<std::string, store::EmbeddingSet> answers;
    std::vector<store::Row> rows;
    for (const auto& member : run_table.runs(condition)) {
        if (member.has_split(split) && member.run().scores.contains(split)) {
            const auto path = run_table.workspace().run(member.run().id).snapshot_path(member.run().total_steps);
            run_table.try_reading([&] {
                auto set = store::read_snapshot(path, split, store::SnapshotParts::without_vectors).set;
                if (rows.empty()) {
                    rows = run_table.workspace().read_rows(member.rows(split));
                }
                answers[member.run().id] = std::move(set);
            });
        }
    }
    for (const auto& [slice, positions] : slices_of(rows, named_columns(run_table, condition, split))) {
        const auto accuracy = [&](const Member& member) {
            if (!answers.contains(member.run().id)) {
                return store::undefined;
            }
            const auto& set = answers.at(member.run().id);
            const auto right = std::ranges::count_if(
                positions, [&](std::size_t at) { return set.prediction.at(at) == set.label.at(at); });
            return 100.0 * static_cast<double>(right) / static_cast<double>(positions.size());
        };
        const auto& [column, value, label] = slice;
        table.rows.push_back(run_table.row(
            condition, {split, column.empty() ? "all" : column + ": " + value, label, std::to_string(positions.size())},
            {.read = accuracy, .better = Better::neither}));
    }
}

Table breakdown(const RunTable& run_table, Table heading) {
    heading.caption = fmt::format("Accuracy in per cent: {}.", cell_legend);
    auto table = run_table.table(std::move(heading), true, {"Split", "Examples", "Label", "Rows"}, run_table.series());
    for (const auto condition : run_table.conditions()) {
        for (const auto& split : splits_with_classes(run_table, condition)) {
            add_breakdown(run_table, condition, split, table);
        }
    }
    return table;
}

Table cls_against_mean(const RunTable& run_table, Table heading) {
    heading.caption = fmt::format("The mean over rows of the cosine between the two vectors, and the "
                                  "accuracy in per cent when each is fed to the head that was trained on [CLS]: {}.",
                                  cell_legend);
    auto table = run_table.table(std::move(heading), true, {"Split", "Figure"}, run_table.series());
    for (const auto condition : run_table.conditions()) {
        for (const auto& split : splits_with_classes(run_table, condition)) {
            table.rows.push_back(
                run_table.row(condition, {split, "Cosine"},
                              evaluated({"cls_mean_cosine", "", split, last_step, "cls_mean_cosine"}, 4)));
            if (run_table.pooling(condition) == spec::Pooling::mean) {
                continue;
            }
            table.rows.push_back(run_table.row(condition, {split, "Accuracy from [CLS]"},
                                               score_on(split, Included::all_runs, "accuracy")));
            table.rows.push_back(run_table.row(condition, {split, "Accuracy from [MEAN]"},
                                               evaluated({"from_mean", "", split, last_step, "accuracy"})));
        }
    }
    return table;
}

Table direct_probe_table(const RunTable& run_table, Table heading) {
    heading.caption =
        "Clusters of the top layer's [CLS] vectors such that the convex hulls of different labels do not "
        "overlap. One cluster for each label means that the labels are linearly separable. With n at most "
        "d + 1, any labelling is separable, so the count is then uninformative.";
    auto table = run_table.table(std::move(heading), true, {"Split", "n", "d", "Figure"}, run_table.series());
    for (const auto condition : run_table.conditions()) {
        for (const auto& split : run_table.splits(condition)) {
            const auto runs = run_table.runs(condition);
            const auto key_of = [&](const std::string& quantity) {
                return store::ValueKey{"direct_probe", "", split, last_step, quantity};
            };
            const auto probed = std::ranges::find_if(
                runs, [&](const Member& member) { return !std::isnan(shown_value(member, key_of("clusters"))); });
            if (probed == runs.end()) {
                continue;
            }
            const auto add_row = [&](const std::string& figure, const Statistic& statistic) {
                const auto& configuration = probed->run().configuration;
                table.rows.push_back(
                    run_table.row(condition,
                                  {split, std::to_string(configuration.task.splits.at(split).rows.count),
                                   std::to_string(configuration.model.hidden_size), figure},
                                  statistic));
            };
            for (const auto& quantity : evaluation::find_evaluation("direct_probe").quantities) {
                add_row(quantity.title, evaluated(key_of(quantity.name), quantity.name == "least_distance" ? 6 : 1));
            }
            add_row("Accuracy (%)", score_on(split, Included::all_runs, "accuracy"));
        }
    }
    return table;
}

bool has_challenge_set(const RunTable& run_table) {
    return std::ranges::any_of(run_table.conditions(),
                               [&](std::size_t condition) { return run_table.splits(condition).size() > 1; });
}

bool has_breakdown(const RunTable& run_table) {
    return has_challenge_set(run_table) || std::ranges::any_of(run_table.conditions(), [&](std::size_t condition) {
               return !named_columns(run_table, condition, spec::eval_split).empty();
           });
}

} // namespace

TableGroup declare_challenge_tables() {
    return {.tables = {{"out-of-distribution", "In and out of distribution", in_and_out, has_challenge_set},
                       {"breakdown", "Accuracy by label and kind of example", breakdown, has_breakdown},
                       {"cls-against-mean", "[CLS] against [MEAN]", cls_against_mean, has_challenge_set},
                       {"directprobe", "DirectProbe", direct_probe_table}},
            .topic = Topic::robustness};
}

} // namespace eigenscope::results
