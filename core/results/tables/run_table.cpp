#include "core/results/tables/run_table.hpp"

#include "core/analysis/stats/statistics.hpp"
#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/results/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::results {

bool has_split(const store::RunRecord& run, const store::Condition& condition, const std::string& split) {
    const auto& splits = run.configuration.task.splits;
    return splits.contains(split) && condition.split_hashes.contains(split) &&
           splits.at(split).rows.hash == condition.split_hashes.at(split);
}

std::string metric_on(const store::RunRecord& run, const store::Condition& condition, const std::string& split) {
    return condition.metric == "f1" && run.configuration.task.splits.at(split).positive < 0 ? "accuracy"
                                                                                            : condition.metric;
}

Reading score_on(const std::string& split) {
    return [split](const store::RunRecord& run, const store::Condition& condition) {
        return has_split(run, condition, split) ? 100 * run.score(split, metric_on(run, condition, split))
                                                : store::undefined;
    };
}

RunTable::RunTable(const store::Workspace& workspace, store::StudyRecord study)
    : workspace_(workspace), study_(std::move(study)) {
    for (const auto& entry : study_.runs) {
        if (auto run = entry.reported ? workspace.read_run(entry.id) : store::RunRecord();
            run.status == store::Status::finished) {
            auto& runs = runs_[{entry.condition, entry.series}];
            runs.insert(std::ranges::upper_bound(runs, run.seed, {}, &store::RunRecord::seed), std::move(run));
        } else if (run.status == store::Status::error && run.method.empty()) {
            problems_.insert(run.error);
        }
    }
    for (const auto& [place, runs] : runs_) {
        if (conditions_.empty() || conditions_.back() != place.first) {
            conditions_.push_back(place.first);
        }
    }
    // Runs keep the probe rows that they started with, whatever the study says now. The commonest number is shown.
    for (const auto condition : conditions_) {
        std::map<std::size_t, int> votes = {{study_.conditions[condition].probe_rows, 0}};
        for (const auto& [place, runs] : runs_) {
            for (const auto& run : place.first == condition ? std::span(runs) : std::span<const store::RunRecord>()) {
                ++votes[run.diversity.contains("eval") ? run.diversity.at("eval").cls.n : 0];
            }
        }
        study_.conditions[condition].probe_rows =
            std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
    }
    std::ranges::copy_if(study_.series, std::back_inserter(series_), [this](const std::string& series) {
        return std::ranges::any_of(runs_, [&](const auto& entry) { return entry.first.second == series; });
    });
}

void RunTable::try_reading(const std::function<void()>& read) const {
    try {
        read();
    } catch (const InputError& error) {
        problems_.insert(error.what());
    }
}

std::vector<std::vector<std::size_t>> RunTable::task_groups() const {
    std::vector<std::vector<std::size_t>> groups;
    for (const auto condition : conditions_) {
        const auto group = std::ranges::find_if(
            groups, [&](const auto& members) { return phrase(members.front(), false) == phrase(condition, false); });
        (group == groups.end() ? groups.emplace_back() : *group).push_back(condition);
    }
    return groups;
}

std::vector<std::string> RunTable::splits(std::size_t condition) const {
    return compared_splits(study_.conditions[condition].split_hashes);
}

RunList RunTable::runs(std::size_t condition) const {
    RunList list;
    for (const auto& series : series_) {
        std::ranges::copy(runs(condition, series), std::back_inserter(list));
    }
    return list;
}

RunList RunTable::runs(std::size_t condition, const std::string& series, Included included) const {
    RunList list;
    if (const auto found = runs_.find({condition, series}); found != runs_.end()) {
        for (const auto& run : found->second) {
            if (included == Included::all_runs || !study_.conditions[condition].has_failed(run)) {
                list.push_back(&run);
            }
        }
    }
    return list;
}

Cell RunTable::cell(std::size_t condition, const std::string& series, const Statistic& statistic) const {
    std::vector<std::string> ids;
    std::vector<double> values;
    for (const auto* run : runs(condition, series, statistic.included)) {
        if (const double value = statistic.read(*run, study_.conditions[condition]); !std::isnan(value)) {
            values.push_back(value);
            ids.push_back(run->id);
        }
    }
    return summary_cell(values, std::move(ids), statistic.decimals);
}

std::vector<Cell> RunTable::cells(std::size_t condition, const Statistic& statistic) const {
    std::vector<Cell> cells;
    cells.reserve(series_.size());
    for (const auto& series : series_) {
        cells.push_back(cell(condition, series, statistic));
    }
    mark_best(cells, statistic.better);
    return cells;
}

std::vector<std::pair<std::string, std::string>> RunTable::facets(const store::Condition& condition,
                                                                  bool by_task) const {
    const auto varies = [&](auto field) {
        return std::ranges::any_of(study_.conditions,
                                   [&](const auto& other) { return other.*field != condition.*field; });
    };
    std::vector<std::pair<std::string, std::string>> facets;
    if (varies(&store::Condition::model)) {
        facets.emplace_back("Model", short_model_names(study_).at(condition.model));
    }
    if (by_task) {
        facets.emplace_back("Task", fmt::format("{} ({})", condition.task, metric_words(condition.metric)));
    }
    if (varies(&store::Condition::size)) {
        facets.emplace_back("Training rows", condition.size.empty() ? "all rows" : condition.size);
    }
    if (varies(&store::Condition::label_noise) || condition.label_noise > 0) {
        facets.emplace_back("Label noise", fmt::format("{:g}% noise", 100 * condition.label_noise));
    }
    if (varies(&store::Condition::data_seed)) {
        facets.emplace_back("Data seed", fmt::format("data seed {}", condition.data_seed));
    }
    if (facets.empty()) {
        facets.emplace_back("Tasks", "all tasks");
    }
    return facets;
}

Table RunTable::table(Table heading, bool by_task, const std::vector<std::string>& further_labels,
                      const std::vector<std::string>& results) const {
    for (const auto& [name, value] : facets(study_.conditions.front(), by_task)) {
        heading.columns.push_back(name);
    }
    std::ranges::copy(further_labels, std::back_inserter(heading.columns));
    heading.label_columns = heading.columns.size();
    std::ranges::copy(results, std::back_inserter(heading.columns));
    return heading;
}

std::vector<Cell> RunTable::labels(std::size_t condition, bool by_task) const {
    std::vector<Cell> cells;
    for (const auto& [name, value] : facets(study_.conditions[condition], by_task)) {
        cells.push_back({.words = value});
    }
    return cells;
}

std::vector<Cell> RunTable::row(std::size_t condition, const std::vector<std::string>& further_labels,
                                const Statistic& statistic) const {
    auto leading = labels(condition, true);
    for (const auto& label : further_labels) {
        leading.push_back({.words = label});
    }
    return row_of(std::move(leading), cells(condition, statistic));
}

std::string RunTable::phrase(std::size_t condition, bool by_task) const {
    std::vector<std::string> parts;
    std::ranges::transform(labels(condition, by_task), std::back_inserter(parts), &Cell::words);
    return join(parts);
}

Table RunTable::pivot(Table heading, const Statistic& statistic) const {
    auto pivoted = table(std::move(heading), true, {}, series_);
    for (const auto condition : conditions_) {
        pivoted.rows.push_back(row(condition, {}, statistic));
    }
    return pivoted;
}

Cell summary_cell(const std::vector<double>& values, std::vector<std::string> runs, int decimals) {
    return {.value = analysis::mean(values),
            .deviation = analysis::standard_deviation(values),
            .count = static_cast<int>(values.size()),
            .decimals = decimals,
            .runs = std::move(runs)};
}

void mark_best(std::span<Cell> cells, Better better) {
    std::vector<double> values;
    for (const auto& cell : cells) {
        if (!std::isnan(cell.value)) {
            values.push_back(cell.value);
        }
    }
    if (better != Better::neither && values.size() > 1) {
        const double best = better == Better::higher ? std::ranges::max(values) : std::ranges::min(values);
        for (auto& cell : cells) {
            cell.best = analysis::tied(cell.value, best);
        }
    }
}

Cell mean_of_cells(const std::vector<Cell>& cells) {
    Cell mean;
    std::vector<double> values;
    for (const auto& cell : cells) {
        values.push_back(cell.value);
        mean.decimals = cell.decimals;
        std::ranges::copy(cell.runs, std::back_inserter(mean.runs));
    }
    mean.value = analysis::mean(values);
    return mean;
}

std::vector<Cell> row_of(std::vector<Cell> labels, const std::vector<Cell>& results) {
    std::ranges::copy(results, std::back_inserter(labels));
    return labels;
}

std::optional<Table> comparison_of(const store::Workspace& workspace, const store::StudyRecord& study) {
    Results results;
    if (const RunTable run_table(workspace, study); !run_table.conditions().empty()) {
        add_comparison(run_table, results);
    }
    return results.tables.empty() ? std::nullopt : std::optional(std::move(results.tables.front()));
}

Results results_of(const store::Workspace& workspace, const store::StudyRecord& study) {
    Results results;
    const RunTable run_table(workspace, study);
    if (!run_table.conditions().empty()) {
        add_comparison(run_table, results);
        add_score_tables(run_table, results);
        add_summary_tables(run_table, results);
        add_representation_tables(run_table, results);
        add_transfer_tables(run_table, results);
        add_retention_tables(run_table, results);
        add_cost_tables(run_table, results);
        add_plots(run_table, results);

        Results robustness;
        add_decoupling_tables(run_table, robustness);
        add_challenge_tables(run_table, robustness);
        add_similarity_tables(run_table, robustness);
        for (auto& table : robustness.tables) {
            results.tables.emplace_back(std::move(table)).topic = Topic::robustness;
        }
        for (auto& plot : robustness.plots) {
            results.plots.emplace_back(std::move(plot)).topic = Topic::robustness;
        }
    }
    results.problems.assign(run_table.problems().begin(), run_table.problems().end());
    // A table of labels and dashes says nothing.
    std::erase_if(results.tables, [](const Table& table) {
        return std::ranges::none_of(table.rows, [](const auto& row) {
            return std::ranges::any_of(row, [](const Cell& cell) { return !std::isnan(cell.value); });
        });
    });
    return results;
}

} // namespace eigenscope::results
