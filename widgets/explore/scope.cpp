#include "widgets/explore/scope.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::widgets {
namespace {

/// A folder's path would put a user's name into recipes and figures.
std::string short_model_name(const std::string& model) {
    const std::filesystem::path path = std::filesystem::path(model).lexically_normal();
    return (path.has_filename() ? path : path.parent_path()).filename().string();
}

std::vector<std::string> condition_parts(const store::Condition& condition) {
    return {condition.task, short_model_name(condition.model), condition.size.empty() ? "all rows" : condition.size,
            fmt::format("noise {}", condition.label_noise), fmt::format("data seed {}", condition.data_seed)};
}

} // namespace

std::string condition_name(const store::StudyRecord& study, std::size_t condition) {
    const std::vector<std::string> own = condition_parts(study.conditions.at(condition));
    std::vector<std::string> parts{own.front()};
    for (std::size_t part = 1; part < own.size(); ++part) {
        if (std::ranges::any_of(study.conditions,
                                [&](const auto& other) { return condition_parts(other)[part] != own[part]; })) {
            parts.push_back(own[part]);
        }
    }
    return join(parts);
}

std::string condition_key(const store::Condition& condition) {
    std::vector<std::string> parts = condition_parts(condition);
    parts[1] = condition.model;
    return join(parts);
}

std::pair<const store::StudyRecord&, std::size_t> locate(const Contents& contents, const Scope& scope) {
    const store::StudyRecord* study = contents.find_study(scope.study);
    if (study == nullptr) {
        throw InputError("the workspace has no study '{}'", scope.study);
    }
    const auto found = std::ranges::find(study->conditions, scope.condition, condition_key);
    if (found == study->conditions.end() && !scope.condition.empty()) {
        throw InputError("the study '{}' has no runs on {}", scope.study, scope.condition);
    }
    return {*study, scope.condition.empty() ? 0 : found - study->conditions.begin()};
}

int series_colour(const store::StudyRecord& study, const std::string& series) {
    const auto found = std::ranges::find(study.series, series);
    return found == study.series.end() ? Key::neutral : static_cast<int>(found - study.series.begin());
}

std::vector<Group> groups_of(const Contents& contents, const Scope& scope) {
    if (contents.find_study(scope.study) == nullptr) {
        return {};
    }
    const auto [study, condition] = locate(contents, scope);
    std::set<std::string> decided;
    for (const store::StudyRun& run : study.runs) {
        if (run.condition == condition && run.reported) {
            decided.insert(run.series);
        }
    }
    std::vector<Group> groups;
    for (const std::string& series : study.series) {
        const std::size_t first = groups.size();
        for (const store::StudyRun& run : study.runs) {
            const auto choice = scope.shown.find(run.id);
            const bool shown = choice != scope.shown.end() ? choice->second : run.reported || !decided.contains(series);
            if (run.condition != condition || run.series != series || !shown) {
                continue;
            }
            const std::string label = run.setting.empty() ? series : series + ", " + run.setting;
            auto group = std::find_if(groups.begin() + first, groups.end(),
                                      [&](const Group& other) { return other.key.label == label; });
            if (group == groups.end()) {
                const int variant = groups.size() - first;
                group = groups.insert(group, {.key = {label, series_colour(study, series), variant}});
            }
            group->runs.push_back(run.id);
        }
    }
    return groups;
}

std::vector<std::string> leading_runs(const Contents& contents, const Scope& scope) {
    std::vector<std::string> ids;
    for (const Group& group : groups_of(contents, scope)) {
        const auto begun =
            std::ranges::find_if(group.runs, [&](const auto& id) { return !contents.run(id).snapshots.empty(); });
        ids.push_back(begun != group.runs.end() ? *begun : group.runs.front());
    }
    return ids;
}

std::string run_label(const Contents& contents, const Scope& scope, const std::string& id) {
    if (contents.names.contains(id)) {
        return contents.names.at(id);
    }
    const store::StudyRecord& study = locate(contents, scope).first;
    const auto run = std::ranges::find(study.runs, id, &store::StudyRun::id);
    if (run == study.runs.end()) {
        return id;
    }
    const bool has_other_seeds = std::ranges::any_of(study.runs, [&](const store::StudyRun& other) {
        return other.condition == run->condition && other.series == run->series && other.setting == run->setting &&
               other.id != id;
    });
    return run->series + (run->setting.empty() ? "" : ", " + run->setting) +
           (has_other_seeds ? fmt::format(", seed {}", contents.run(id).record->seed) : "");
}

} // namespace eigenscope::widgets
