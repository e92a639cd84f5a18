// Warnings about one method's runs.

#include "core/base/strings.hpp"
#include "core/results/findings/rules.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

/// The mean task loss of the first and of the last tenth of the updates.
std::pair<double, double> loss_at_ends(const store::History& history) {
    const std::size_t count = std::min(history.steps.size(), history.steps.size() / 10 + 1);
    std::pair<double, double> ends;
    for (std::size_t index = 0; index < count; ++index) {
        ends.first += history.steps[index].task_loss / static_cast<double>(count);
        ends.second += history.steps[history.steps.size() - 1 - index].task_loss / static_cast<double>(count);
    }
    return ends;
}

/// A sentence with the likely cause of the run's failure and a setting to try.
std::string likely_cause(const Subject& subject, const store::RunRecord& run) {
    if (const auto swamped = std::ranges::find(run.warnings, "overwhelming", &store::PenaltyWarning::kind);
        swamped != run.warnings.end()) {
        return "The likely cause: " + swamped->text + '.';
    }
    if (run.total_steps == 0 || run.configuration.imported) {
        return store::kind_of(run.configuration.task).head_advice;
    }
    const std::string& base = subject.table.study().baseline;
    const RunList baseline = subject.table.runs(subject.condition, base);
    // A run can pass on a small held-out set although the evaluation rows show that it learned nothing.
    const auto learned = [](const Member& member) {
        const store::RunRecord& own = member.run();
        return !member.has_failed() && own.majority_scores.contains(spec::eval_split) &&
               !member.kind().has_failed(own.scores.at(spec::eval_split), own.majority_scores.at(spec::eval_split),
                                         member.metric(), std::nullopt);
    };
    if (!run.penalty_weights.empty() && !baseline.empty() && std::ranges::all_of(baseline, learned)) {
        return fmt::format("{} learned the task, so the penalty is the likely cause: try a lower strength or lambda.",
                           base);
    }
    const auto [first, last] = loss_at_ends(*subject.table.source().cache->history(run.id));
    if (last < first / 2 && store::kind_of(run.configuration.task).has(spec::Capability::loss_shows_fit)) {
        return fmt::format("The training loss fell from {:.2f} to {:.2f}, so the model fitted the training rows but "
                           "did not generalise: try a larger train_size, and check that the training and evaluation "
                           "files use the labels in the same way.",
                           first, last);
    }
    if (run.is_recorded()) {
        return fmt::format("The training loss went from {:.2f} to {:.2f} in {}: check the script's learning rate and "
                           "penalty.",
                           first, last, counted(run.total_steps, "update"));
    }
    // Whole encoders are rarely tuned above this rate. Adapters and heads need far more.
    constexpr double highest_usual_rate = 3e-4;
    const double rate = spec::number_of(run.configuration.training, "learning_rate");
    const auto& model = run.configuration.model;
    const bool whole_model = run.trainable_parameters == 0 ||
                             run.trainable_parameters > 6LL * model.layers * model.hidden_size * model.hidden_size;
    const std::string stuck = fmt::format("The training loss went from {:.2f} to {:.2f} in {}", first, last,
                                          counted(run.total_steps, "update"));
    if (whole_model && rate > highest_usual_rate) {
        return fmt::format("{}, likely because the learning rate of {:g} is too high: try learning_rate = {:g}.", stuck,
                           rate, std::min(rate / 5, 1e-4));
    }
    return fmt::format("{}, which suggests too little training: try learning_rate = {:g}, or more epochs.", stuck,
                       whole_model ? std::clamp(rate * 3, 2e-5, highest_usual_rate) : std::max(rate * 10, 1e-3));
}

void add_failures(const Subject& subject, std::vector<Finding>& findings) {
    RunList failed;
    std::ranges::copy_if(subject.runs(), std::back_inserter(failed), &Member::has_failed);
    if (!failed.empty()) {
        const store::RunRecord run = failed.front().judged();
        Finding& found = findings.emplace_back(subject.warning(
            Finding::Rank::failure, "failed",
            fmt::format("{} failed in {}, ending {}. {}", subject.words(), subject.count_words(failed.size()),
                        run.failure_text(), likely_cause(subject, run)),
            "training"));
        found.view.runs.clear();
        std::ranges::transform(failed, std::back_inserter(found.view.runs),
                               [](const Member& own) { return own.run().id; });
    }

    // A run can pass on the held-out rows or on a threshold although its evaluation score is no better than trivial.
    const Member first = subject.runs().front();
    const auto& metric = analysis::find_metric(first.metric());
    const auto mean_of = [&](store::BySplit<store::Scores> store::RunOutcome::* by_split) {
        const auto read = [&](const Member& member) {
            const auto& scores = member.run().*by_split;
            return scores.contains(spec::eval_split) ? scores.at(spec::eval_split).at(metric.name) : store::undefined;
        };
        return subject.cell({read}).value;
    };
    const double score = mean_of(&store::RunOutcome::scores);
    const double trivial = mean_of(&store::RunOutcome::majority_scores);
    if (failed.size() < subject.runs().size() &&
        first.kind().has_failed({{metric.name, score}}, {{metric.name, trivial}}, metric.name, std::nullopt)) {
        findings.push_back(subject.warning(Finding::Rank::failure, "majority",
                                           fmt::format("{} scores {}, while always predicting the {} scores {}.",
                                                       subject.words(), metric.score_text(score),
                                                       first.kind().trivial_name, metric.score_text(trivial)),
                                           "training"));
    }
}

/// A threshold on a correlation is blind to predictions on the wrong scale.
void add_miscalibration(const Subject& subject, std::vector<Finding>& findings) {
    const RunList runs = subject.runs();
    const auto is_off = [](const Member& member) {
        const store::RunRecord& run = member.run();
        return !member.has_failed() && run.majority_scores.contains(spec::eval_split) &&
               run.score(spec::eval_split, "mse") > analysis::score_in(run.majority_scores.at(spec::eval_split), "mse");
    };
    if (const auto off = std::ranges::find_if(runs, is_off); off != runs.end()) {
        findings.push_back(subject.warning(
            Finding::Rank::imbalance, "scale",
            fmt::format(
                "{} ranks the rows but predicts on the wrong scale, in {}: its MSE is {:.3g}, against {:.3g} for "
                "always predicting the mean label. Train for longer, or raise head_learning_rate.",
                subject.words(), subject.count_words(std::ranges::count_if(runs, is_off)),
                off->run().score(spec::eval_split, "mse"), off->run().majority_scores.at(spec::eval_split).at("mse")),
            "training"));
    }
}

void add_imbalances(const Subject& subject, std::vector<Finding>& findings) {
    std::map<std::pair<std::string, std::string>, std::pair<std::size_t, std::string>> seen;
    for (const Member& member : subject.runs()) {
        for (const store::PenaltyWarning& warning : member.run().warnings) {
            // The warning about the failure already names this as its cause.
            if (warning.kind == "overwhelming" && member.has_failed()) {
                continue;
            }
            ++seen.try_emplace({warning.method, warning.kind}, 0, warning.text).first->second.first;
        }
    }
    for (const auto& [key, own] : seen) {
        findings.push_back(subject.warning(
            Finding::Rank::imbalance, key.second,
            fmt::format("{}, in {}: {}.", subject.words(), subject.count_words(own.first), own.second), "training"));
    }
}

void add_inflated_diversity(const Subject& subject, std::vector<Finding>& findings) {
    const auto growth = [&](const std::string& name) {
        return subject.cell(subject.table.measure(name, spec::eval_split, Stage::tuned)).value /
               subject.cell(subject.table.measure(name, spec::eval_split, Stage::pretrained)).value;
    };
    const double gm = growth("gm_5");
    const double by_length = std::pow(growth("mean_norm"), 2);
    // Length must account for nine tenths of the rise, on a logarithmic scale.
    if (gm >= 1.1 && std::log(by_length) >= 0.9 * std::log(gm)) {
        findings.push_back(
            subject.warning(Finding::Rank::caution, "length",
                            fmt::format("GM-5 of {} is {:.1f} times the pre-trained model's only because the vectors "
                                        "grew longer: their length alone accounts for a factor of {:.1f}. RankMe "
                                        "changed by {:+.0f}%.",
                                        subject.words(), gm, by_length, 100 * (growth("rankme") - 1)),
                            "measures"));
    }
}

} // namespace

void add_run_warnings(const Subject& subject, std::vector<Finding>& findings) {
    if (subject.runs().front().run().configuration.task.embedding) {
        add_pair_warnings(subject, findings);
    } else {
        add_failures(subject, findings);
        add_miscalibration(subject, findings);
    }
    add_imbalances(subject, findings);
    add_inflated_diversity(subject, findings);
}

} // namespace eigenscope::results
