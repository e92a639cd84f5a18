// How models fare on challenge sets: where they err, and what their geometry there looks like.

#include "core/base/strings.hpp"
#include "core/store/snapshot.hpp"
#include "core/study/results/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace eigenscope::study {
namespace {

/// A column with more values than this is an id or a text, not a kind of example.
constexpr std::size_t most_column_values = 40;

Table in_and_out(const Sheet& sheet) {
    auto table =
        sheet.table({.name = "out-of-distribution",
                     .title = "In and out of distribution",
                     .caption = fmt::format("The task's metric on its evaluation set and its further splits, in "
                                            "per cent: {}. Failed runs are included.",
                                            cell_legend)},
                    true, {"Evaluated on"}, sheet.series());
    for (const auto condition : sheet.conditions()) {
        const auto splits = sheet.splits(condition);
        for (const auto& split : splits.size() > 1 ? splits : std::vector<std::string>()) {
            table.rows.push_back(sheet.row(condition, {split}, {score_on(split)}));
        }
    }
    return table;
}

/// Rows' positions by column, value and label. The column "" holds each label's rows.
using Slices = std::map<std::tuple<std::string, std::string, std::string>, std::vector<std::size_t>>;

Slices slices_of(const std::vector<store::Row>& rows) {
    std::map<std::string, std::set<std::string>> values;
    for (const auto& row : rows) {
        for (const auto& [column, value] : row.columns) {
            if (values[column].size() <= most_column_values) {
                values[column].insert(value);
            }
        }
    }
    Slices slices;
    for (std::size_t position = 0; position < rows.size(); ++position) {
        const auto& row = rows[position];
        slices[{"", "", row.label}].push_back(position);
        for (const auto& [column, value] : row.columns) {
            if (const auto count = values[column].size();
                count > 1 && count <= std::min(most_column_values, rows.size() / 2)) {
                slices[{column, value, row.label}].push_back(position);
            }
        }
    }
    return slices;
}

void add_breakdown(const Sheet& sheet, std::size_t condition, const std::string& split, Table& table) {
    std::map<std::string, store::EmbeddingSet> answers;
    std::vector<store::Row> rows;
    for (const auto* run : sheet.runs(condition)) {
        if (has_split(*run, sheet.study().conditions[condition], split) && run->scores.contains(split)) {
            const auto path = sheet.workspace().run(run->id).snapshot_path(run->total_steps);
            sheet.try_reading([&] {
                auto set = store::read_snapshot(path, split, store::SnapshotParts::without_vectors).set;
                if (rows.empty()) {
                    rows = sheet.workspace().read_rows(run->configuration.task.splits.at(split).rows);
                }
                answers[run->id] = std::move(set);
            });
        }
    }
    for (const auto& [slice, positions] : slices_of(rows)) {
        const auto accuracy = [&](const store::RunRecord& run, const store::Condition&) {
            if (!answers.contains(run.id)) {
                return store::undefined;
            }
            const auto& set = answers.at(run.id);
            const auto right = std::ranges::count_if(
                positions, [&](std::size_t at) { return set.prediction.at(at) == set.label.at(at); });
            return 100.0 * static_cast<double>(right) / static_cast<double>(positions.size());
        };
        const auto& [column, value, label] = slice;
        table.rows.push_back(sheet.row(
            condition, {split, column.empty() ? "all" : column + ": " + value, label, std::to_string(positions.size())},
            {accuracy}));
    }
}

Table breakdown(const Sheet& sheet) {
    auto table =
        sheet.table({.name = "breakdown",
                     .title = "Accuracy by label and kind of example",
                     .caption = fmt::format("In per cent: {}. Every column of the data with at most {} values is used.",
                                            cell_legend, most_column_values)},
                    true, {"Split", "Examples", "Label", "Rows"}, sheet.series());
    for (const auto condition : sheet.conditions()) {
        for (const auto& split : sheet.splits(condition)) {
            add_breakdown(sheet, condition, split, table);
        }
    }
    return table;
}

/// Something that a run records for each split.
template <typename Entry, typename Read>
Reading by_split(std::map<std::string, Entry> store::RunRecord::* field, const std::string& split, Read read) {
    return [=](const store::RunRecord& run, const store::Condition& condition) {
        const bool known = has_split(run, condition, split) && (run.*field).contains(split);
        return known ? static_cast<double>(std::invoke(read, (run.*field).at(split))) : store::undefined;
    };
}

Table pooling(const Sheet& sheet) {
    auto table = sheet.table(
        {.name = "cls-against-mean",
         .title = "[CLS] against [MEAN]",
         .caption = fmt::format("The mean over rows of the cosine between the two vectors, and the "
                                "accuracy in per cent when each is fed to the head that was trained on [CLS]: {}.",
                                cell_legend)},
        true, {"Split", "Figure"}, sheet.series());
    const auto accuracy = [](const store::Scores& scores) { return 100 * scores.at("accuracy"); };
    for (const auto condition : sheet.conditions()) {
        for (const auto& split : sheet.splits(condition)) {
            table.rows.push_back(
                sheet.row(condition, {split, "Cosine"},
                          {.read = by_split(&store::RunRecord::cls_mean_cosine, split, std::identity()),
                           .better = Better::neither,
                           .decimals = 4}));
            table.rows.push_back(sheet.row(condition, {split, "Accuracy from [CLS]"},
                                           {by_split(&store::RunRecord::scores, split, accuracy)}));
            table.rows.push_back(sheet.row(condition, {split, "Accuracy from [MEAN]"},
                                           {by_split(&store::RunRecord::scores_from_mean, split, accuracy)}));
        }
    }
    return table;
}

Table clusters(const Sheet& sheet) {
    auto table = sheet.table(
        {.name = "directprobe",
         .title = "DirectProbe",
         .caption = "Clusters of the top layer's [CLS] vectors whose convex hulls keep the labels apart; as "
                    "many as labels means that they are linearly separable. With n at most d + 1 any labels are, so "
                    "the count then says nothing."},
        true, {"Split", "n", "d", "Figure"}, sheet.series());
    using Summary = store::ClusterSummary;
    for (const auto condition : sheet.conditions()) {
        for (const auto& split : sheet.splits(condition)) {
            const auto runs = sheet.runs(condition);
            const auto probed =
                std::ranges::find_if(runs, [&](const auto* run) { return run->clusters.contains(split); });
            if (probed == runs.end()) {
                continue;
            }
            const auto add_row = [&](const std::string& figure, const Quantity& quantity) {
                const auto& configuration = (*probed)->configuration;
                table.rows.push_back(sheet.row(condition,
                                               {split, std::to_string(configuration.task.splits.at(split).rows.count),
                                                std::to_string(configuration.model.hidden_size), figure},
                                               quantity));
            };
            add_row("Clusters", {.read = by_split(&store::RunRecord::clusters, split, &Summary::clusters),
                                 .better = Better::lower});
            add_row("Least distance between hulls",
                    {.read = by_split(&store::RunRecord::clusters, split, &Summary::least_distance), .decimals = 6});
            add_row(
                "Identical points with different labels",
                {.read = by_split(&store::RunRecord::clusters, split, &Summary::conflicts), .better = Better::neither});
            add_row("Accuracy (%)", {by_split(&store::RunRecord::scores, split, [](const store::Scores& scores) {
                        return 100 * scores.at("accuracy");
                    })});
        }
    }
    return table;
}

} // namespace

void add_challenge_tables(const Sheet& sheet, Results& results) {
    const auto has_further_split = [&](std::size_t condition) { return sheet.splits(condition).size() > 1; };
    if (std::ranges::any_of(sheet.conditions(), has_further_split)) {
        results.tables.push_back(in_and_out(sheet));
        results.tables.push_back(breakdown(sheet));
        results.tables.push_back(pooling(sheet));
    }
    results.tables.push_back(clusters(sheet));
}

} // namespace eigenscope::study
