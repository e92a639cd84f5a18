#include "core/results/statistics/retention.hpp"

#include "core/base/strings.hpp"
#include "core/evaluation/evaluation.hpp"
#include "core/evaluation/interpolation.hpp"
#include "core/evaluation/retention.hpp"
#include "core/results/wording/lists.hpp"
#include "core/results/wording/names.hpp"

#include <algorithm>

namespace eigenscope::results {
namespace {

/// The least leads over chance, and the least correlation, at which a loss could show. On two equal classes, an MCC of
/// 0.2 is an accuracy of 60%.
constexpr double least_search_lead = 0.1;
constexpr double least_probe_lead = 0.05;
constexpr double least_correlation = 0.2;

double pretrained_value(const RetentionSet& set, const std::string& quantity) {
    const auto found = set.measured_in->evaluated.find({set.key.evaluation, "", set.key.set, 0, quantity});
    return found == set.measured_in->evaluated.end() ? store::undefined : found->second;
}

bool is_clear_correlation(double correlation, std::size_t rows) {
    // By chance, a correlation has a standard error of about 1/√n.
    return correlation >= std::max(least_correlation, 2 / std::sqrt(static_cast<double>(rows)));
}

RetentionSet described_set(const RunTable& run_table, const store::RunRecord& run, const store::ValueKey& key) {
    const evaluation::Evaluation& declared = evaluation::find_evaluation(key.evaluation);
    RetentionSet set{.key = key, .metric = declared.quantity(key.quantity), .measured_in = &run};
    run_table.try_reading([&] {
        const auto [split, kind] = declared.set_of(run, key.set);
        const double before = pretrained_value(set, key.quantity);
        const auto chance = [&] { return evaluation::chance_level(run_table.workspace(), run, key); };
        if (key.evaluation == "transfer") {
            set.kind = RetentionSet::Kind::probe;
            // Guessing beats the majority class in F1, so the MCC must be clear too.
            if (is_clear_correlation(pretrained_value(set, "mcc"), split.rows.count)) {
                set.floor = set.metric.shown(chance());
                set.is_informative = set.metric.shown(before - least_probe_lead) >= set.floor;
            }
        } else if (kind.has(spec::Capability::documents)) {
            set.is_informative = before >= chance() + least_search_lead;
        } else {
            set.kind = RetentionSet::Kind::similarity;
            set.is_informative = is_clear_correlation(before, split.rows.count);
        }
    });
    return set;
}

/// Whether the run was scored on the same rows of the set as the run that defines it.
bool has_same_rows(const RetentionSet& set, const store::RunRecord& run) {
    const store::TaskSettings& own = run.configuration.task;
    const store::TaskSettings& wanted = set.measured_in->configuration.task;
    const std::string& name = set.key.set;
    if (set.kind == RetentionSet::Kind::probe) {
        return own.probes.contains(name) && own.probes.at(name).eval.rows == wanted.probes.at(name).eval.rows;
    }
    return own.retention.contains(name) && own.retention.at(name).eval.rows == wanted.retention.at(name).eval.rows &&
           own.retention.at(name).eval.documents == wanted.retention.at(name).eval.documents;
}

/// For each row of each set in turn, how much leaving that row out changes the run's kept share.
std::vector<double> kept_without_rows(const RunTable& run_table, const Member& member,
                                      const std::vector<RetentionSet>& sets, std::optional<double> mix) {
    std::vector<double> changes;
    for (const RetentionSet& set : sets) {
        auto shares = run_table.scores_without_row(member, set.score(Stage::tuned, mix));
        const auto before = run_table.scores_without_row(member, set.score(Stage::pretrained));
        if (shares.empty() || shares.size() != before.size()) {
            return {};
        }
        for (std::size_t row = 0; row < shares.size(); ++row) {
            shares[row] = 100 * (shares[row] - set.floor) / (before[row] - set.floor) / std::ssize(sets);
        }
        const double centre = analysis::mean(shares);
        std::ranges::transform(shares, std::back_inserter(changes), [&](double share) { return share - centre; });
    }
    return changes;
}

} // namespace

bool RetentionSet::is_general() const {
    return kind != Kind::probe && key.set == store::general_set;
}

std::string RetentionSet::words() const {
    const char* doing = kind == Kind::probe ? "probing" : kind == Kind::similarity ? "similarity" : "search";
    return fmt::format("{} on {}", doing, is_general() ? "the general set" : key.set);
}

std::string RetentionSet::title() const {
    return fmt::format("{} ({})", is_general() ? "General set" : key.set, metric_words(metric.name));
}

Statistic RetentionSet::score(Stage stage, std::optional<double> mix) const {
    Statistic score = evaluated_score({key.evaluation, mix ? evaluation::mix_variant(*mix) : "", key.set,
                                       stage == Stage::tuned ? last_step : 0, key.quantity});
    score.read = [set = *this, read = score.read](const Member& member) {
        return has_same_rows(set, member.run()) ? read(member) : store::undefined;
    };
    return score;
}

std::vector<RetentionSet> retention_sets(const RunTable& run_table, std::size_t condition) {
    std::vector<RetentionSet> sets;
    std::vector<const Member*> members;
    const RunList runs = run_table.runs(condition);
    std::ranges::transform(runs, std::back_inserter(members), [](const Member& member) { return &member; });
    // The study's own runs have its present rows, and a recorded run may not.
    std::ranges::stable_sort(members, {}, [](const Member* member) { return member->run().is_recorded(); });
    for (const Member* own : members) {
        const Member& member = *own;
        for (const store::ValueKey& key : evaluation::retention_keys(member.run(), run_table.study().probe_metrics)) {
            const bool is_own_task = key.evaluation == "transfer" && key.set == member.condition.task;
            if (member.run().evaluated.contains(key) && !is_own_task &&
                std::ranges::none_of(sets, [&](const RetentionSet& known) { return known.key.set == key.set; })) {
                sets.push_back(described_set(run_table, member.run(), key));
            }
        }
    }
    std::ranges::stable_sort(sets, {}, &RetentionSet::is_general);
    // A probe can hold while search fails, so the general set gives way only to a task that is scored from vectors.
    const bool replaces_general = std::ranges::any_of(sets, [](const RetentionSet& set) {
        return set.is_informative && set.kind != RetentionSet::Kind::probe && !set.is_general();
    });
    for (RetentionSet& set : sets) {
        set.counts = set.is_informative && !(set.is_general() && replaces_general);
    }
    return sets;
}

Statistic kept_share(const RunTable& run_table, std::vector<RetentionSet> sets, std::optional<double> mix) {
    std::erase_if(sets, [](const RetentionSet& set) { return !set.counts; });
    // The points of kept share that one point of the set's score is worth.
    const auto weight = [count = std::ssize(sets)](const RetentionSet& set, const Member& member) {
        const double lead = set.score(Stage::pretrained).read(member) - set.floor;
        return lead > 0 ? 100 / lead / count : store::undefined;
    };
    const auto read = [=](const Member& member) {
        double share = sets.empty() ? store::undefined : 0;
        for (const RetentionSet& set : sets) {
            share += weight(set, member) * (set.score(Stage::tuned, mix).read(member) - set.floor);
        }
        return share;
    };
    const auto unpaired_variance = [=](const Member& member) {
        double variance = 0;
        for (const RetentionSet& set : sets) {
            variance += std::pow(weight(set, member), 2) * set.score(Stage::tuned, mix).unpaired_row_variance(member);
        }
        return variance;
    };
    return {.read = read,
            .unpaired_row_variance = unpaired_variance,
            .without_groups = [=, &run_table](const Member& member) {
                return kept_without_rows(run_table, member, sets, mix);
            }};
}

std::string kept_words(const std::vector<RetentionSet>& sets) {
    std::vector<std::string> names;
    std::string only;
    for (const RetentionSet& set : sets) {
        if (set.counts) {
            names.push_back(set.is_general() ? "the general set" : set.key.set);
            only = set.kind == RetentionSet::Kind::retrieval ? "search score on " : "score on ";
        }
    }
    return names.size() == 1  ? only + names.front()
           : names.size() < 4 ? "scores on " + listed(names, "and")
                              : fmt::format("scores on {} other tasks", names.size());
}

Statistic task_value_at_mix(const spec::SplitName& split, double mix, const std::string& quantity) {
    const auto metric = [=](const Member& member) { return member.metric(split); };
    const auto read = [=](const Member& member) {
        return shown_value(member, {"interpolation", fmt::to_string(mix), split, last_step,
                                    quantity.empty() ? metric(member) : quantity});
    };
    return quantity.empty() ? Statistic{.read = read, .metric = metric} : Statistic{read};
}

std::set<double> traced_mixes(const RunList& runs) {
    std::set<double> mixes;
    for (const Member& member : runs) {
        for (const std::string& mix : variants_of(member, "interpolation")) {
            mixes.insert(parse_number(mix).value_or(0));
        }
    }
    return mixes;
}

bool can_trace(const Source& source, const std::string& run) {
    return has_final_weights(source, run) && evaluation::why_no_path(source.record(run)).empty();
}

bool chooses_by_retention(const store::StudyRecord& study) {
    return std::ranges::any_of(study.choices, [](const auto& own) { return !own.second.holdout_retention.empty(); });
}

std::string RetentionChange::from_to() const {
    return fmt::format("from {0:.{2}f} to {1:.{2}f}", before.value, after.value, after.decimals);
}

std::vector<RetentionChange> retention_changes(const RunTable& run_table, std::size_t condition,
                                               const std::string& series, const std::vector<RetentionSet>& sets) {
    std::vector<RetentionChange> changes;
    for (const RetentionSet& set : sets) {
        Cell before = run_table.cell(condition, series, set.score(Stage::pretrained));
        Cell after = run_table.cell(condition, series, set.score(Stage::tuned));
        if (before.count > 0 && after.count > 0) {
            const Estimate change = estimated_difference(after, before, set.metric.widest_difference());
            changes.push_back({set, std::move(before), std::move(after), change});
        }
    }
    return changes;
}

} // namespace eigenscope::results
