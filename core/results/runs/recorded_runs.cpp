#include "core/results/runs/recorded_runs.hpp"

#include "core/analysis/tasks/task_kind.hpp"
#include "core/base/strings.hpp"
#include "core/store/recorded.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::results {
namespace {

using Recordings = std::vector<const store::RunRecord*>;

spec::Values stated_settings(const store::RunRecord& run) {
    spec::Values settings = run.configuration.parameters;
    settings.insert(run.configuration.training.begin(), run.configuration.training.end());
    return settings;
}

/// Whether `later` is a further attempt at the same run.
bool repeats(const store::RunRecord& later, const store::RunRecord& run) {
    return later.seed == run.seed && later.method == run.method && later.origin.attempt > run.origin.attempt &&
           later.origin.first_attempt == run.origin.first_attempt && store::may_share_weights(later, run);
}

/// A finished attempt stays until a later one has finished. Runs are sorted oldest first, so that a new run does not
/// change the others' colours.
Recordings current_attempts(const Recordings& runs) {
    Recordings all;
    std::ranges::copy_if(runs, std::back_inserter(all), [](const store::RunRecord* run) {
        return run->is_recorded() && run->configuration.task.splits.contains(spec::eval_split);
    });
    Recordings current;
    std::ranges::copy_if(all, std::back_inserter(current), [&](const store::RunRecord* run) {
        return std::ranges::none_of(all, [&](const store::RunRecord* other) {
            return repeats(*other, *run) &&
                   (other->status == store::Status::finished || run->status != store::Status::finished);
        });
    });
    std::ranges::stable_sort(
        current, {}, [](const store::RunRecord* run) { return std::pair(run->noted("started"), run->origin.attempt); });
    return current;
}

/// The series' name, such as "mine (recorded)". It includes any settings in which the method's runs differ, so that
/// such runs are never averaged. An unfinished attempt is likewise named apart from the finished one that it will
/// replace.
std::string recorded_series(const store::RunRecord& run, const Recordings& neighbours) {
    const spec::Values own = stated_settings(run);
    std::set<std::string> varied;
    for (const store::RunRecord* other : neighbours) {
        spec::Values differing;
        if (other->method == run.method) {
            std::ranges::set_symmetric_difference(own, stated_settings(*other),
                                                  std::inserter(differing, differing.end()));
        }
        std::ranges::for_each(differing, [&](const auto& setting) { varied.insert(setting.first); });
    }
    std::vector<std::string> words{"recorded"};
    for (const auto& [name, value] : own) {
        if (varied.contains(name)) {
            words.push_back(name + " = " + spec::value_text(value));
        }
    }
    if (std::ranges::any_of(neighbours, [&](const store::RunRecord* other) { return repeats(run, *other); })) {
        words.emplace_back("run again");
    }
    return fmt::format("{} ({})", run.method, join(words));
}

void add_recordings(store::StudyRecord& study, std::size_t condition, const Recordings& runs) {
    for (const store::RunRecord* run : runs) {
        const std::string series = recorded_series(*run, runs);
        if (std::ranges::count(study.series, series) == 0) {
            study.series.push_back(series);
            study.families[series] = series;
        }
        study.runs.push_back({run->id, condition, series});
        for (const auto& [task, rows] : run->configuration.task.probes) {
            study.probe_metrics.try_emplace(task, analysis::probe_kind().metrics.front().name);
        }
    }
}

Recordings comparable_with(const store::RunRecord& run, const Recordings& candidates) {
    Recordings found;
    // A run without a weight hash must not join two runs whose hashes differ.
    const store::RunRecord* known = &run;
    for (const store::RunRecord* other : candidates) {
        if (store::on_same_rows(run, *other) && store::may_share_weights(*known, *other)) {
            found.push_back(other);
            known = known->configuration.model.hash.empty() ? other : known;
        }
    }
    return found;
}

/// Views identify conditions by name, so a name that is reused for other weights or rows gets a number. `firsts` has
/// one run of each earlier condition.
store::Condition recorded_condition(const store::RunRecord& run, const std::vector<store::Condition>& earlier,
                                    const Recordings& firsts) {
    const store::TaskSettings& task = run.configuration.task;
    const store::Split& split = task.splits.at(spec::eval_split);
    store::Condition condition{.model = run.configuration.model.name,
                               .task = task.name,
                               .metric = task.metric,
                               .train_rows = task.train.count,
                               .probe_rows = split.probe_rows,
                               .split_hashes = {{spec::eval_split, split.rows.hash}},
                               .split_probe_rows = {{spec::eval_split, split.probe_rows}}};
    const auto others =
        std::ranges::count_if(firsts, [&](const auto* first) { return store::on_same_rows(run, *first); });
    if (others > 0) {
        condition.model += fmt::format(" (other weights, {})", others + 1);
    }
    const auto clashes = [&](const store::Condition& other) {
        return other.task == condition.task &&
               (other.model == condition.model || other.split_hashes != condition.split_hashes ||
                other.train_rows != condition.train_rows);
    };
    for (int number = 2; std::ranges::any_of(earlier, clashes); ++number) {
        condition.task = fmt::format("{} (other rows, {})", task.name, number);
    }
    return condition;
}

store::StudyRecord study_of_recordings(Recordings runs) {
    store::StudyRecord study{.name = std::string(recorded_study)};
    Recordings firsts;
    while (!runs.empty()) {
        const Recordings alike = comparable_with(*runs.front(), runs);
        add_recordings(study, study.conditions.size(), alike);
        study.conditions.push_back(recorded_condition(*runs.front(), study.conditions, firsts));
        firsts.push_back(runs.front());
        std::erase_if(runs, [&](const store::RunRecord* run) { return std::ranges::count(alike, run) > 0; });
    }
    const auto plain = std::ranges::find(study.series, "std (recorded)");
    study.baseline = plain != study.series.end() ? *plain : study.series.front();
    return study;
}

} // namespace

void place_recorded_runs(std::vector<store::StudyRecord>& studies, const std::vector<const store::RunRecord*>& runs) {
    const Recordings recorded = current_attempts(runs);
    if (recorded.empty()) {
        return;
    }
    std::map<std::string, const store::RunRecord*> by_id;
    std::ranges::for_each(runs, [&](const store::RunRecord* run) { by_id[run->id] = run; });
    Recordings unplaced = recorded;
    for (store::StudyRecord& study : studies) {
        std::map<std::size_t, const store::RunRecord*> examples;
        for (const store::StudyRun& entry : study.runs) {
            // A bias-only run trains on other rows, and a record that could not be read has no method.
            if (const auto run = by_id.find(entry.id);
                run != by_id.end() && !run->second->method.empty() && !run->second->configuration.task.predicts) {
                examples.try_emplace(entry.condition, run->second);
            }
        }
        for (const auto& [condition, example] : examples) {
            const Recordings alike = comparable_with(*example, recorded);
            add_recordings(study, condition, alike);
            std::erase_if(unplaced, [&](const store::RunRecord* run) { return std::ranges::count(alike, run) > 0; });
        }
    }
    if (!unplaced.empty()) {
        store::StudyRecord own = study_of_recordings(unplaced);
        while (std::ranges::count(studies, own.name, &store::StudyRecord::name) > 0) {
            own.name += " (others)";
        }
        studies.push_back(std::move(own));
    }
}

} // namespace eigenscope::results
