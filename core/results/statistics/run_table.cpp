#include "core/results/statistics/run_table.hpp"

#include "core/analysis/stats/statistics.hpp"
#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/results/runs/run_origin.hpp"
#include "core/results/statistics/comparisons.hpp"
#include "core/results/wording/names.hpp"
#include "core/spec/splits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace eigenscope::results {

RunTable::RunTable(Source source, std::stop_token stop)
    : source_(std::move(source)), study_(source_.study()), stop_(std::move(stop)) {
    auto entries = study_.runs;
    std::ranges::stable_sort(entries, {}, [&](const auto& entry) { return source_.record(entry.id).seed; });
    for (const auto& entry : entries) {
        if (entry.reported && source_.record(entry.id).status == store::Status::finished) {
            runs_[{entry.condition, entry.series}].push_back(member_of(*source_.contents, study_, entry));
        }
    }
    std::ranges::copy(source_.contents->damage_in(study_), std::inserter(problems_, problems_.end()));
    for (const auto& [place, runs] : runs_) {
        if (conditions_.empty() || conditions_.back() != place.first) {
            conditions_.push_back(place.first);
        }
    }
    std::ranges::copy_if(study_.series, std::back_inserter(series_), [this](const std::string& series) {
        return std::ranges::any_of(runs_, [&](const auto& entry) { return entry.first.second == series; });
    });
    for (const auto condition : conditions_) {
        std::vector<const store::RunRecord*> records;
        std::ranges::transform(runs(condition), std::back_inserter(records),
                               [](const Member& own) { return &own.run(); });
        poolings_[condition] = head_pooling_of(records);
    }
}

std::string RunTable::pooling_words() const {
    const auto means = std::ranges::count(poolings_ | std::views::values, spec::Pooling::mean);
    return means == 0                       ? "[CLS]"
           : means == std::ssize(poolings_) ? "[MEAN]"
                                            : "[CLS] (or, where the head reads it, [MEAN])";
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

const analysis::TaskKind& RunTable::kind(std::size_t condition) const {
    const auto first = runs_.lower_bound({condition, ""});
    return first != runs_.end() && first->first.first == condition ? first->second.front().kind()
                                                                   : analysis::find_task_kind({});
}

std::string RunTable::if_per_cent(std::string_view words) const {
    const auto is_per_cent = [this](std::size_t condition) {
        return analysis::find_metric(study_.conditions[condition].metric).unit == "%";
    };
    return std::ranges::any_of(conditions_, is_per_cent) ? std::string(words) : "";
}

std::string RunTable::other_unit_note() const {
    for (const auto condition : conditions_) {
        if (const auto& metric = analysis::find_metric(study_.conditions[condition].metric); metric.unit != "%") {
            return fmt::format(" {} is not in per cent. {}", metric.title, metric.reading());
        }
    }
    return {};
}

std::string RunTable::stand_in_note() const {
    for (const auto condition : conditions_) {
        if (const auto& metric = analysis::find_metric(study_.conditions[condition].metric); metric.unit != "%") {
            return fmt::format(" {} is used in place of {}, which is not in per cent.",
                               kind(condition).metrics.front().title, metric.title);
        }
    }
    return {};
}

bool RunTable::is_of_embeddings() const {
    return !runs_.empty() && runs_.begin()->second.front().run().is_opened();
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
            if (included == Included::all_runs || !run.has_failed()) {
                list.push_back(run);
            }
        }
    }
    return list;
}

const store::RunRecord& RunTable::fullest_run(std::size_t condition) const {
    const RunList all = runs(condition);
    return std::ranges::max_element(all, {}, [](const Member& own) { return own.run().configuration.task.train.count; })
        ->run();
}

Cell RunTable::cell(std::size_t condition, const std::string& series, const Statistic& statistic) const {
    std::vector<std::string> ids;
    RunList members;
    CellPart part;
    for (const Member& member : runs(condition, series, statistic.included)) {
        if (const double value = statistic.read(member); !std::isnan(value)) {
            part.sample.seeds.push_back(member.run().seed);
            part.sample.values.push_back(value);
            ids.push_back(member.run().id);
            members.push_back(member);
            part.has_failed_run = part.has_failed_run || member.has_failed();
        }
    }
    Cell cell = summary_cell(part.sample.values, std::move(ids), statistic.decimals);
    if (members.empty()) {
        return cell;
    }
    if (statistic.metric && analysis::find_metric(statistic.metric(members.front())).unit != "%") {
        cell.decimals = decimals_for(cell.value);
    }
    if (statistic.scored_rows || statistic.without_groups) {
        part.sample.rows_in_groups = !statistic.scored_rows;
        part.read_rows = [this, members, statistic] { return values_without_rows(members, statistic); };
    }
    if (statistic.is_biased && std::ranges::any_of(members, statistic.is_biased)) {
        part.bias = direction(condition, statistic);
    }
    if (statistic.unpaired_row_variance) {
        std::vector<double> variances;
        std::ranges::transform(members, std::back_inserter(variances), statistic.unpaired_row_variance);
        part.unpaired_row_variance = analysis::mean(variances);
    }
    cell.parts.push_back(std::move(part));
    return cell;
}

std::vector<std::shared_ptr<const std::vector<double>>>
RunTable::values_without_rows(const RunList& members, const Statistic& statistic) const {
    std::vector<std::shared_ptr<const std::vector<double>>> all;
    try {
        for (const Member& member : members) {
            auto values =
                statistic.scored_rows ? scores_without_row(member, statistic) : statistic.without_groups(member);
            if (values.empty()) {
                return {};
            }
            all.push_back(std::make_shared<std::vector<double>>(std::move(values)));
        }
    } catch (const InputError& error) {
        problems_.insert(error.what());
        all.clear();
    }
    return all;
}

Better RunTable::direction(std::size_t condition, const Statistic& statistic) const {
    const RunList members = statistic.metric ? runs(condition) : RunList();
    return members.empty() ? statistic.better : analysis::find_metric(statistic.metric(members.front())).better;
}

std::vector<Cell> RunTable::cells(std::size_t condition, const Statistic& statistic) const {
    std::vector<Cell> cells;
    cells.reserve(series_.size());
    for (const auto& series : series_) {
        cells.push_back(cell(condition, series, statistic));
    }
    mark_best(cells, direction(condition, statistic));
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
        const auto first = runs_.lower_bound({&condition - study_.conditions.data(), ""});
        const bool unscored = first != runs_.end() && &first->second.front().condition == &condition &&
                              first->second.front().run().scores.empty();
        facets.emplace_back("Task", unscored ? condition.task
                                             : fmt::format("{} ({})", condition.task, metric_words(condition.metric)));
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

} // namespace eigenscope::results
