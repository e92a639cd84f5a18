// Warnings about the runs of an embedding model.

#include "core/results/findings/rules.hpp"

#include <fmt/format.h>

namespace eigenscope::results {
namespace {

/// The vectors are alike if the gap from a wrong pair's cosine to 1 has shrunk to this share, and they tell pairs apart
/// worse by at least `least_separation_lost`.
constexpr double alike_gap = 0.25;
constexpr double least_separation_lost = 0.02;
/// A mean cosine that moves this far upsets any threshold.
constexpr double least_shift = 0.1;

std::string likely_cause_below_pretrained(const store::RunRecord& run) {
    if (!run.is_trained_here()) {
        return "Keep the pre-trained model, or train less far: with a lower learning rate, or with eigenscope.Repina.";
    }
    return fmt::format("Keep the pre-trained model, or train less far: {}try learning_rate = {:g}, and check that the "
                       "pairs are right.",
                       run.penalty_weights.empty() ? "add repina-i, " : "",
                       spec::number_of(run.configuration.training, "learning_rate") / 4);
}

/// The pre-trained model is the baseline of a task that is scored from vectors.
void add_ends_below_pretrained(const Subject& subject, std::vector<Finding>& findings) {
    RunList failed;
    std::ranges::copy_if(subject.runs(), std::back_inserter(failed), learned_nothing);
    if (failed.empty()) {
        return;
    }
    const Member& first = failed.front();
    const auto& metric = analysis::find_metric(first.metric());
    const spec::SplitName split = first.has_failed() ? first.run().judged_split() : spec::eval_split;
    double score = 0;
    std::ranges::for_each(failed, [&](const Member& own) { score += own.score(split) / std::ssize(failed); });
    Finding& found = findings.emplace_back(subject.warning(
        Finding::Rank::below_pretrained, "failed",
        fmt::format("{} failed in {}, ending {}: its {} on the {} rows is {}, and the pre-trained model's is {}. {}",
                    subject.words(), subject.count_words(failed.size()),
                    first.has_failed() ? first.judged().failure_text() : first.kind().failure_rule,
                    metric_words(metric.name), split == spec::eval_split ? "evaluation" : "held-out",
                    metric.score_text(score),
                    metric.score_text(analysis::score_in(first.run().majority_scores.at(split), metric.name)),
                    likely_cause_below_pretrained(first.run())),
        "training"));
    found.view.runs.clear();
    std::ranges::transform(failed, std::back_inserter(found.view.runs), [](const Member& own) { return own.run().id; });
}

/// The mean over seeds of a measure of the evaluation pairs.
double pair_measure(const Subject& subject, const std::string& name, Stage stage) {
    const auto read = [&](const Member& member) {
        const auto history = subject.table.source().cache->history(member.run().id);
        for (const store::SnapshotEvent& event : history->snapshots) {
            if (event.pairs && event.split == spec::eval_split &&
                event.step == (stage == Stage::tuned ? member.run().total_steps : 0)) {
                return analysis::score_in(event.pairs->measures, name);
            }
        }
        return store::undefined;
    };
    return subject.cell({read}).value;
}

void add_cosine_changes(const Subject& subject, std::vector<Finding>& findings) {
    const auto ends = [&](const std::string& name) {
        return std::pair(pair_measure(subject, name, Stage::pretrained), pair_measure(subject, name, Stage::tuned));
    };
    const auto [right_before, right] = ends("right_cosine");
    const auto [wrong_before, wrong] = ends("wrong_cosine");
    const auto [separation_before, separation] = ends("separation");
    const bool separates_worse = separation <= separation_before - least_separation_lost;
    const std::string figures =
        fmt::format("The mean cosine went from {:.2f} to {:.2f} for right pairs, and from {:.2f} to {:.2f} for wrong "
                    "ones. A right pair has the higher cosine in {:.1f}% of cases, against {:.1f}% before.",
                    right_before, right, wrong_before, wrong, 100 * separation, 100 * separation_before);
    if (separates_worse && 1 - wrong <= alike_gap * (1 - wrong_before)) {
        findings.push_back(subject.warning(Finding::Rank::failure, "alike",
                                           fmt::format("{} made all vectors alike. {} Lower the learning rate, and "
                                                       "check that the pairs include ones that do not belong together.",
                                                       subject.words(), figures),
                                           "training"));
    } else if (!separates_worse &&
               std::max(std::abs(right - right_before), std::abs(wrong - wrong_before)) >= least_shift) {
        findings.push_back(subject.warning(Finding::Rank::caution, "shifted",
                                           fmt::format("{} shifted the cosines, and still tells pairs apart. {} Any "
                                                       "threshold on the cosine must be chosen again.",
                                                       subject.words(), figures),
                                           "training"));
    }
}

} // namespace

void add_pair_warnings(const Subject& subject, std::vector<Finding>& findings) {
    add_ends_below_pretrained(subject, findings);
    add_cosine_changes(subject, findings);
}

} // namespace eigenscope::results
