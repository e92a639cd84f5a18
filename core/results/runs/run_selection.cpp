#include "core/results/runs/run_selection.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/results/wording/names.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::results {
namespace {

std::vector<std::string> condition_parts(const store::Condition& condition, const std::string& model) {
    return {condition.task, model, condition.size.empty() ? "all rows" : condition.size,
            fmt::format("noise {}", condition.label_noise), fmt::format("data seed {}", condition.data_seed)};
}

} // namespace

std::vector<std::string> condition_names(const store::StudyRecord& study) {
    const auto models = short_model_names(study);
    std::vector<std::vector<std::string>> parts(study.conditions.size());
    std::ranges::transform(study.conditions, parts.begin(), [&](const store::Condition& condition) {
        return condition_parts(condition, models.at(condition.model));
    });
    std::vector<std::string> names(parts.size());
    for (std::size_t part = 0; !parts.empty() && part < parts[0].size(); ++part) {
        const bool varies = std::ranges::any_of(parts, [&](const auto& own) { return own[part] != parts[0][part]; });
        for (std::size_t condition = 0; (part == 0 || varies) && condition < parts.size(); ++condition) {
            names[condition] += (part == 0 ? "" : ", ") + parts[condition][part];
        }
    }
    return names;
}

std::string condition_key(const store::Condition& condition) {
    return join(condition_parts(condition, condition.model));
}

std::pair<const store::StudyRecord&, std::size_t> locate(const Contents& contents, const RunSelection& selection) {
    const store::StudyRecord* study = contents.find_study(selection.study);
    if (study == nullptr) {
        throw InputError("the workspace has no study '{}'", selection.study);
    }
    const auto found = std::ranges::find(study->conditions, selection.condition, condition_key);
    if (found == study->conditions.end() && !selection.condition.empty()) {
        throw InputError("the study '{}' has no runs on {}", selection.study, selection.condition);
    }
    return {*study, selection.condition.empty() ? 0 : found - study->conditions.begin()};
}

int series_colour(const store::StudyRecord& study, const std::string& series) {
    const auto found = std::ranges::find(study.series, series);
    return found == study.series.end() ? Key::neutral : static_cast<int>(found - study.series.begin());
}

std::vector<Group> groups_of(const Contents& contents, const RunSelection& selection) {
    if (contents.find_study(selection.study) == nullptr) {
        return {};
    }
    const auto [study, condition] = locate(contents, selection);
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
            // A record that could not be read has no method, and nothing to draw.
            if (run.condition != condition || run.series != series || contents.run(run.id).record->method.empty()) {
                continue;
            }
            const auto choice = selection.shown.find(run.id);
            const bool usual = (run.reported || !decided.contains(series)) && !selection.left_out.contains(series);
            if (!(choice != selection.shown.end() ? choice->second : usual)) {
                continue;
            }
            const std::string label = run.setting.empty() ? series : series + ", " + run.setting;
            auto group = std::find_if(groups.begin() + first, groups.end(),
                                      [&](const Group& other) { return other.key.label == label; });
            if (group == groups.end()) {
                const int variant = groups.size() - first;
                group = groups.insert(group, {.key = {label, series_colour(study, series), variant}, .series = series});
            }
            group->runs.push_back(run.id);
        }
    }
    return groups;
}

spec::Pooling head_pooling_of(const std::vector<const store::RunRecord*>& runs) {
    const auto reads_mean = [](const store::RunRecord* run) { return run->configuration.head_pooling == "mean"; };
    return !runs.empty() && std::ranges::all_of(runs, reads_mean) ? spec::Pooling::mean : spec::Pooling::cls;
}

spec::Pooling shown_pooling_of(const std::vector<const store::RunRecord*>& runs) {
    const auto uses_mean = [](const store::RunRecord* run) {
        const std::string& pooling = run->configuration.model.sentence_pooling;
        return pooling == "mean" || (pooling.empty() && run->is_compared());
    };
    return std::ranges::any_of(runs, uses_mean) ? spec::Pooling::mean : head_pooling_of(runs);
}

std::vector<const store::RunRecord*> records_of(const Contents& contents, const std::vector<Group>& groups) {
    std::vector<const store::RunRecord*> runs;
    for (const Group& group : groups) {
        std::ranges::transform(group.runs, std::back_inserter(runs),
                               [&](const auto& id) { return contents.run(id).record.get(); });
    }
    return runs;
}

bool is_comparison(const Contents& contents, const RunSelection& selection) {
    const store::StudyRecord* study = contents.find_study(selection.study);
    return study != nullptr && !study->runs.empty() &&
           std::ranges::all_of(study->runs,
                               [&](const store::StudyRun& run) { return contents.run(run.id).record->is_compared(); });
}

std::vector<std::string> leading_runs(const Contents& contents, const RunSelection& selection) {
    std::vector<std::string> ids;
    for (const Group& group : groups_of(contents, selection)) {
        const auto begun =
            std::ranges::find_if(group.runs, [&](const auto& id) { return !contents.run(id).snapshots.empty(); });
        ids.push_back(begun != group.runs.end() ? *begun : group.runs.front());
    }
    return ids;
}

std::string run_label(const Contents& contents, const RunSelection& selection, const std::string& id) {
    if (contents.names.contains(id)) {
        return contents.names.at(id);
    }
    const store::StudyRecord& study = locate(contents, selection).first;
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

} // namespace eigenscope::results
