#include "core/study/schedule/schedule.hpp"

#include "core/hub/sha256.hpp"
#include "core/study/plan/retention_plan.hpp"
#include "core/study/schedule/choosing.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

namespace eigenscope::study {
namespace {

using store::Status;

bool is_general(const std::string& set) {
    return set == store::general_set || set == store::general_holdout_set;
}

/// How many probe rows a split has is a matter of storage, and no reason to score a run again.
bool same_definition(store::Split first, const store::Split& second) {
    first.probe_rows = second.probe_rows;
    return first == second;
}

template <typename Definition>
bool same_definition(const Definition& first, const Definition& second) {
    return first == second;
}

/// Whether serving `want` would overwrite a result of `have`, which a table may depend on.
bool conflicts(const store::TaskSettings& have, const store::TaskSettings& want) {
    const auto redefines = [](const auto& stored, const auto& wanted) {
        return std::ranges::any_of(wanted, [&](const auto& entry) {
            return stored.contains(entry.first) && !same_definition(stored.at(entry.first), entry.second);
        });
    };
    const bool both_retrain = !have.head_training.empty() && !want.head_training.empty();
    return redefines(have.splits, want.splits) || redefines(have.probes, want.probes) ||
           redefines(have.trained_probes, want.trained_probes) || redefines(have.retention, want.retention) ||
           (both_retrain &&
            (have.bias_run != want.bias_run || spec::number_of(have.head_training, "learning_rate") !=
                                                   spec::number_of(want.head_training, "learning_rate")));
}

class Scheduler {
public:
    Scheduler(const Plan& plan, const std::optional<store::StudyRecord>& earlier, const RunLookup& stored,
              const std::filesystem::path& workspace)
        : plan_(plan), earlier_(earlier), stored_(stored), workspace_(store::Workspace::at(workspace)),
          kept_weights_(spec::choice_of(plan.storage, "weights")) {}

    Schedule make() {
        auto& record = schedule_.record;
        record = {.name = plan_.study.name,
                  .source = study_file_text(plan_.study),
                  .file = plan_.file.empty() && earlier_ ? earlier_->file : plan_.file,
                  .storage = plan_.storage,
                  .bias = plan_.bias,
                  .baseline = plan_.baseline,
                  .conditions = plan_.conditions,
                  .probe_metrics = plan_.probe_metrics,
                  .notes = plan_.notes};
        for (const auto& sweep : plan_.sweeps) {
            if (record.families.try_emplace(sweep.series, sweep.family).second) {
                record.series.push_back(sweep.series);
            }
            lock_settings(sweep);
            if (sweep.role != Role::trained) {
                // The bias-only run trains on other rows than the rest, so it stays out of their tables.
                want(sweep, sweep.trials.front(), sweep.trials.front().prototype.seed, sweep.role == Role::imported);
            } else if (sweep.trials.size() == 1) {
                report(sweep, sweep.trials.front());
            } else {
                schedule_trials(sweep);
            }
        }
        // The bias-only run, which is of no family, goes last, so that adding debiasing changes no method's colour.
        std::ranges::stable_partition(record.series,
                                      [&](const std::string& series) { return !record.families[series].empty(); });
        // Runs go seed by seed, so that every method has a result early.
        std::ranges::stable_sort(schedule_.wanted, {}, &store::RunRecord::seed);
        std::erase_if(schedule_.prunable, [this](const std::string& id) { return needs_weights_.contains(id); });
        return std::move(schedule_);
    }

private:
    void lock_settings(const Sweep& sweep) {
        if (const auto& own = sweep.settings;
            sweep.role == Role::trained && locked_.emplace(own.model, own.task, sweep.series).second) {
            schedule_.record.settings.push_back(own);
        }
    }

    /// Returns the run with every analysis of a reported run. If the stored run of that id has other rows or labels
    /// under the same split or probe name, the id is hashed again, so the run is trained afresh.
    store::RunRecord run_of(const Sweep& sweep, const Trial& trial, std::int64_t seed) const {
        auto run = plan_.run(sweep, trial, seed);
        auto& task = run.configuration.task;
        task.probes = plan_.probes;
        task.probes.erase(task.name);
        task.trained_probes = plan_.trained_probes;
        task.trained_probes.erase(task.name);
        if (sweep.role != Role::bias_only) {
            task.retention = plan_.models[sweep.model].retention;
        }
        if (sweep.trials.size() == 1) {
            task.retention.erase(store::general_holdout_set);
        }
        for (const auto* taken = stored_(run.id); taken != nullptr && conflicts(taken->configuration.task, task);
             taken = stored_(run.id)) {
            run.id = hub::sha256(run.id).substr(0, run.id.size());
        }
        return run;
    }

    const store::RunRecord* stored(const Sweep& sweep, const Trial& trial, std::int64_t seed) const {
        return stored_(run_of(sweep, trial, seed).id);
    }

    const std::string& metric(const Sweep& sweep) const { return plan_.conditions[sweep.condition].metric; }

    bool would_train_for_general_set(const store::RunRecord& existing, store::RunRecord wanted) const {
        wanted.configuration.task.retention.erase(store::general_set);
        return existing.status == Status::finished && !existing.configuration.imported && existing.total_steps > 0 &&
               !existing.configuration.task.retention.contains(store::general_set) && !plan_.redo &&
               !needs_evaluation(existing, wanted) &&
               !std::filesystem::exists(workspace_.run(existing.id).checkpoint_path());
    }

    void want(const Sweep& sweep, const Trial& trial, std::int64_t seed, bool reported) {
        auto run = run_of(sweep, trial, seed);
        auto& task = run.configuration.task;
        if (!reported) {
            std::erase_if(task.retention, [](const auto& entry) { return !is_general(entry.first); });
            task.probes.clear();
            task.trained_probes.clear();
            task.head_training.clear();
            task.direct_probe = false;
        }
        const auto* existing = stored_(run.id);
        if (existing != nullptr && would_train_for_general_set(*existing, run)) {
            task.retention.erase(store::general_set);
        }
        const auto kept = existing != nullptr ? kept_weights_of(*existing, kept_weights_) : kept_weights_;
        run.configuration.storage["weights"] = kept;
        // A trial's weights wait for the choice if the winner's are to be kept or analysed.
        run.configuration.needs_weights = kept != "none" || (!reported && analyses_weights(plan_));
        const bool complete = existing && existing->status == Status::finished && !needs_evaluation(*existing, run);
        if (complete && (kept == "none" || (kept == "chosen" && !reported))) {
            schedule_.prunable.push_back(run.id);
        } else {
            needs_weights_.insert(run.id);
        }
        schedule_.record.runs.push_back({run.id, sweep.condition, sweep.series, trial.setting, reported});
        schedule_.wanted.push_back(std::move(run));
    }

    /// Schedules and returns the study's seeds, plus as many more as could still make up for the runs that failed.
    std::vector<std::int64_t> report(const Sweep& sweep, const Trial& trial) {
        auto seeds = plan_.study.seeds;
        const auto wanted = plan_.study.successful_seeds.value_or(0);
        const auto has_not_failed = [&](std::int64_t seed) {
            const auto* run = stored(sweep, trial, seed);
            return run == nullptr || run->status != Status::finished ||
                   !plan_.conditions[sweep.condition].has_failed(*run);
        };
        auto promising = wanted > 0 ? std::ranges::count_if(seeds, has_not_failed) : 0;
        for (auto seed = std::ranges::max(seeds);
             std::ssize(seeds) < plan_.study.max_seeds.value_or(3 * wanted) && promising < wanted;) {
            promising += has_not_failed(seeds.emplace_back(++seed)) ? 1 : 0;
        }
        for (const auto seed : seeds) {
            want(sweep, trial, seed, true);
        }
        return seeds;
    }

    /// Returns nothing while a trial may still finish.
    std::optional<store::Choice> choose(const Sweep& sweep) const {
        std::vector<TrialRuns> trials;
        for (const auto& trial : sweep.trials) {
            auto& own = trials.emplace_back(trial.setting);
            for (const auto seed : plan_.trial_seeds()) {
                const auto* run = own.runs.emplace_back(stored(sweep, trial, seed));
                if (run == nullptr || (run->status != Status::finished && run->status != Status::error)) {
                    return std::nullopt;
                }
                if (by_retention_ && run->status == Status::finished &&
                    !run->configuration.task.retention.contains(store::general_holdout_set)) {
                    return std::nullopt;
                }
            }
        }
        auto choice = choose_setting(trials, metric(sweep), by_retention_);
        choice.seeds = plan_.trial_seeds();
        return choice.setting.empty() ? std::nullopt : std::optional(choice);
    }

    std::string choice_key(const Sweep& sweep) const {
        auto text = fmt::format("{}\n{}\n{}\n{}\n", plan_.models[sweep.model].reference.hash, sweep.series,
                                metric(sweep), plan_.study.select_seeds);
        for (const auto& trial : sweep.trials) {
            text += trial.setting + trial.identity;
        }
        text += by_retention_ ? "by retention" : "";
        return hub::sha256(text).substr(0, 16);
    }

    /// Schedules every trial of the sweep, and reports the chosen one.
    void schedule_trials(const Sweep& sweep) {
        const auto key = choice_key(sweep);
        const bool saved = earlier_ && earlier_->choices.contains(key) && earlier_->choices.at(key).settled;
        auto choice = saved ? earlier_->choices.at(key) : choose(sweep);
        for (const auto& trial : sweep.trials) {
            const bool won = choice && choice->setting == trial.setting;
            const auto reported_seeds = won ? report(sweep, trial) : std::vector<std::int64_t>();
            for (const auto seed : choice ? choice->seeds : plan_.trial_seeds()) {
                // A trial that was deleted after the choice is not run again.
                if (std::ranges::count(reported_seeds, seed) == 0 && (!saved || stored(sweep, trial, seed))) {
                    want(sweep, trial, seed, false);
                    if ((!choice || !choice->settled) && (kept_weights_ == "chosen" || analyses_weights(plan_))) {
                        needs_weights_.insert(schedule_.wanted.back().id);
                    }
                }
            }
        }
        if (choice) {
            choice->condition = sweep.condition;
            choice->series = sweep.series;
            schedule_.record.choices[key] = *choice;
            return;
        }
        for (const auto seed : plan_.study.seeds) {
            if (std::ranges::count(plan_.trial_seeds(), seed) == 0) {
                schedule_.later.push_back(plan_.run(sweep, sweep.trials.front(), seed));
            }
        }
    }

    const Plan& plan_;
    const std::optional<store::StudyRecord>& earlier_;
    const RunLookup& stored_;
    store::Workspace workspace_;
    std::string kept_weights_;
    bool by_retention_ = selects_by_retention(plan_.study);
    Schedule schedule_;
    /// One run can stand in two cells, and keeps its weights if either needs them.
    std::set<std::string> needs_weights_;
    /// The model, task and series of each setting that has been recorded.
    std::set<std::tuple<std::string, std::string, std::string>> locked_;
};

} // namespace

Schedule make_schedule(const Plan& plan, const std::optional<store::StudyRecord>& earlier, const RunLookup& stored,
                       const std::filesystem::path& workspace) {
    return Scheduler(plan, earlier, stored, workspace).make();
}

std::string kept_weights_of(const store::RunRecord& run, const std::string& asked) {
    const bool has_finished = run.status == Status::finished || run.provenance.contains("finished");
    if (!has_finished || !run.configuration.storage.contains("weights")) {
        return asked;
    }
    const auto& own = spec::choice_of(run.configuration.storage, "weights");
    return own == "all" || asked == "none" ? own : asked;
}

bool analyses_weights(const Plan& plan) {
    const auto& study = plan.study;
    return study.probe || study.decouple || study.direct_probe || !plan.probes.empty() ||
           !std::ranges::all_of(std::views::keys(plan.models.front().retention), is_general);
}

bool needs_evaluation(const store::RunRecord& stored, const store::RunRecord& wanted) {
    const auto& have = stored.configuration.task;
    const auto& want = wanted.configuration.task;
    const auto lacks = [](const auto& there, const auto& asked) {
        return std::ranges::any_of(asked, [&](const auto& entry) { return !there.contains(entry.first); });
    };
    return lacks(have.splits, want.splits) || lacks(have.probes, want.probes) ||
           lacks(have.trained_probes, want.trained_probes) || lacks(have.retention, want.retention) ||
           (!want.head_training.empty() && have.head_training.empty()) || (want.direct_probe && !have.direct_probe);
}

} // namespace eigenscope::study
