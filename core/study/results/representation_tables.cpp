// What fine-tuning did to the representations: their diversity, and what probes can still read from them.

#include "core/base/strings.hpp"
#include "core/study/results/names.hpp"
#include "core/study/results/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace eigenscope::study {
namespace {

struct DiversityMeasure {
    std::string title;
    std::function<double(const store::Diversity&)> of;
    Better better = Better::higher;
};

const std::vector<DiversityMeasure>& diversity_measures() {
    static const auto measures = [] {
        std::vector<DiversityMeasure> list;
        for (const auto& [prefix, field] : {std::pair("GM", &store::Diversity::gm), {"HM", &store::Diversity::hm}}) {
            for (const int k : {5, 10, 20}) {
                list.push_back({fmt::format("{}-{}", prefix, k), [field, k](const store::Diversity& diversity) {
                                    return (diversity.*field).contains(k) ? (diversity.*field).at(k) : store::undefined;
                                }});
            }
        }
        list.push_back({"RankMe", &store::Diversity::rankme});
        list.push_back(
            {"Top-10 share (%)", [](const auto& diversity) { return 100 * diversity.top10_share; }, Better::lower});
        list.push_back({"Mean norm", &store::Diversity::mean_norm, Better::neither});
        return list;
    }();
    return measures;
}

enum class Stage { pretrained, tuned };

Quantity diversity_of(const DiversityMeasure& measure, Stage stage) {
    const auto read = [&measure, stage](const store::RunRecord& run, const store::Condition& condition) {
        const auto& splits = stage == Stage::tuned ? run.diversity : run.pretrained_diversity;
        const bool comparable = splits.contains("eval") && splits.at("eval").cls.n == condition.probe_rows;
        return comparable ? measure.of(splits.at("eval").cls) : store::undefined;
    };
    return {.read = read, .better = measure.better};
}

/// The pre-trained model's value, which every run of the condition records alike.
Cell pretrained_cell(const Sheet& sheet, std::size_t condition, const Quantity& quantity) {
    for (const auto& cell : sheet.cells(condition, quantity)) {
        if (cell.count > 0) {
            return {.value = cell.value, .decimals = cell.decimals};
        }
    }
    return {};
}

std::string diversity_caption(const Sheet& sheet) {
    std::set<std::size_t> sizes;
    bool capped = false;
    for (const auto condition : sheet.conditions()) {
        sizes.insert(sheet.study().conditions[condition].probe_rows);
        for (const auto& series : sheet.series()) {
            for (const auto* run : sheet.runs(condition, series)) {
                capped = capped || std::cmp_less(sheet.study().conditions[condition].probe_rows,
                                                 run->configuration.model.hidden_size);
            }
        }
    }
    return fmt::format("Diversity is of the top layer's uncentred [CLS] vectors on n = {} evaluation rows{}. GM-k and "
                       "HM-k grow with n and with the vectors' length, so read them beside RankMe and the mean norm.",
                       sizes.size() == 1 ? std::to_string(*sizes.begin())
                                         : fmt::format("{} to {}", *sizes.begin(), *sizes.rbegin()),
                       capped ? ", fewer than the dimensions, which caps the rank" : "");
}

std::vector<std::string> with_pretrained(std::vector<std::string> series) {
    series.insert(series.begin(), "Pre-trained");
    return series;
}

/// For the pre-trained model and then each series, the mean of the quantity's cells over conditions and `variants`.
std::vector<Cell> mean_cells(const Sheet& sheet, const std::vector<std::size_t>& conditions,
                             const std::vector<std::function<Quantity(Stage)>>& variants) {
    std::vector<std::vector<Cell>> columns(sheet.series().size() + 1);
    for (const auto condition : conditions) {
        for (const auto& quantity : variants) {
            const auto row = row_of({pretrained_cell(sheet, condition, quantity(Stage::pretrained))},
                                    sheet.cells(condition, quantity(Stage::tuned)));
            for (std::size_t column = 0; column < row.size(); ++column) {
                columns[column].push_back(row[column]);
            }
        }
    }
    std::vector<Cell> means;
    means.reserve(columns.size());
    for (const auto& column : columns) {
        means.push_back(column.size() == 1 ? column.front() : mean_of_cells(column));
    }
    mark_best(std::span(means).subspan(1), variants.front()(Stage::tuned).better);
    return means;
}

Table diversity_table(const Sheet& sheet, bool by_task) {
    auto table = sheet.table({.name = by_task ? "diversity-by-task" : "diversity",
                              .title = by_task ? "Diversity by task" : "Diversity, averaged over tasks",
                              .caption = "Failed runs are included. " + diversity_caption(sheet)},
                             by_task, {"Measure"}, with_pretrained(sheet.series()));
    auto groups = sheet.task_groups();
    if (by_task) {
        groups.clear();
        for (const auto condition : sheet.conditions()) {
            groups.push_back({condition});
        }
    }
    for (const auto& measure : diversity_measures()) {
        for (const auto& group : groups) {
            table.rows.push_back(
                row_of(row_of(sheet.labels(group.front(), by_task), {{.words = measure.title}}),
                       mean_cells(sheet, group, {[&](Stage stage) { return diversity_of(measure, stage); }})));
        }
    }
    return table;
}

Quantity probe_score(const std::string& task, const std::string& metric, Stage stage) {
    return {[=](const store::RunRecord& run, const store::Condition&) {
        if (!run.probes.contains(task)) {
            return store::undefined;
        }
        return 100 * (stage == Stage::tuned ? run.probes.at(task).tuned : run.probes.at(task).pretrained).at(metric);
    }};
}

constexpr std::string_view probe_caption =
    "The encoder tuned on the row's task is frozen, and a linear head is fitted to its [CLS] vectors on another task. "
    "Scores are in per cent, by that task's metric, failed runs included.";

Table probing_means(const Sheet& sheet) {
    auto table = sheet.table(
        {.name = "probing", .title = "Probing, averaged over the other tasks", .caption = std::string(probe_caption)},
        true, {}, with_pretrained(sheet.series()));
    for (const auto condition : sheet.conditions()) {
        std::vector<std::function<Quantity(Stage)>> probes;
        for (const auto& [task, metric] : sheet.study().probe_metrics) {
            if (task != sheet.study().conditions[condition].task) {
                probes.emplace_back([&](Stage stage) { return probe_score(task, metric, stage); });
            }
        }
        table.rows.push_back(row_of(sheet.labels(condition, true), mean_cells(sheet, {condition}, probes)));
    }
    return table;
}

/// Rows for the pre-trained model and each series, with one column for each quantity and the best of each marked.
void add_method_rows(const Sheet& sheet, std::size_t condition,
                     const std::vector<std::function<Quantity(Stage)>>& columns, Table& table) {
    const auto first_row = table.rows.size();
    for (const auto& name : with_pretrained(sheet.series())) {
        table.rows.push_back(row_of(sheet.labels(condition, true), {{.words = name}}));
    }
    for (const auto& column : columns) {
        const auto cells = mean_cells(sheet, {condition}, {column});
        for (std::size_t row = 0; row < cells.size(); ++row) {
            table.rows[first_row + row].push_back(cells[row]);
        }
    }
    // A series that has not run in this condition.
    for (auto series = sheet.series().size(); series > 0; --series) {
        if (sheet.runs(condition, sheet.series()[series - 1]).empty()) {
            table.rows.erase(table.rows.begin() + static_cast<std::ptrdiff_t>(first_row + series));
        }
    }
}

Table probing_matrix(const Sheet& sheet) {
    std::vector<std::string> names;
    std::vector<std::function<Quantity(Stage)>> columns;
    for (const auto& [task, metric] : sheet.study().probe_metrics) {
        names.push_back(fmt::format("{} ({})", task, metric_words(metric)));
        columns.emplace_back([&](Stage stage) { return probe_score(task, metric, stage); });
    }
    auto table =
        sheet.table({.name = "probing-matrix", .title = "Probing, task by task", .caption = std::string(probe_caption)},
                    true, {"Encoder"}, names);
    for (const auto condition : sheet.conditions()) {
        add_method_rows(sheet, condition, columns, table);
    }
    return table;
}

/// Names the series that are missing because their choice is still open.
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
                     " Left out until all trials have finished and the study is run again to choose among them: {}.",
                     join({pending.begin(), pending.end()}));
}

} // namespace

void add_comparison(const Sheet& sheet, Results& results) {
    std::vector<std::string> names = {"Score"};
    std::vector<std::function<Quantity(Stage)>> columns = {
        [](Stage stage) { return Quantity{score_on(stage == Stage::tuned ? "eval" : "")}; }};
    // GM-k and HM-k can mislead without the first two, which a narrow window must therefore not cut off.
    for (const char* prefix : {"RankMe", "Mean norm", "GM", "HM"}) {
        for (const auto& measure : diversity_measures()) {
            if (measure.title.starts_with(prefix)) {
                names.push_back(measure.title);
                columns.emplace_back([&measure](Stage stage) { return diversity_of(measure, stage); });
            }
        }
    }
    auto table =
        sheet.table({.name = "comparison",
                     .title = "Methods side by side",
                     .caption = "Mean ± SD over seeds, with the number of runs in brackets, failed runs included. "
                                "Scores are on the evaluation set, in per cent. " +
                                diversity_caption(sheet) + pending_caption(sheet.study())},
                    true, {"Method"}, names);
    for (const auto condition : sheet.conditions()) {
        add_method_rows(sheet, condition, columns, table);
    }
    results.tables.push_back(std::move(table));
}

void add_representation_tables(const Sheet& sheet, Results& results) {
    if (sheet.task_groups().size() < sheet.conditions().size()) {
        results.tables.push_back(diversity_table(sheet, false));
    }
    results.tables.push_back(diversity_table(sheet, true));
    if (sheet.study().probe_metrics.size() > 1) {
        results.tables.push_back(probing_means(sheet));
        results.tables.push_back(probing_matrix(sheet));
    }
}

} // namespace eigenscope::study
