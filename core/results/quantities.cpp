#include "core/results/quantities.hpp"

#include "core/base/strings.hpp"

#include <cmath>

namespace eigenscope::results {
namespace {

using Origin = Quantity::Origin;

Quantity per_update(std::string key, std::string title, std::string meaning,
                    std::function<double(const store::StepEvent&)> value) {
    return {std::move(key), std::move(title), std::move(meaning), Origin::update,
            [value = std::move(value)](const store::History& history, const auto&, const auto&) {
                Trace trace;
                for (const store::StepEvent& event : history.steps) {
                    trace.emplace_hint(trace.end(), event.step, value(event));
                }
                return trace;
            }};
}

Quantity of_batches(const std::string& measure_key, std::function<double(const store::Diversity&)> value) {
    return {"batches_" + measure_key, analysis::find_measure(measure_key).title + " of batches",
            "From a rolling window of the latest training batches' [CLS] vectors, with dropout on. It moves between "
            "snapshots, but cannot be compared with their figures.",
            Origin::training_batches,
            [value = std::move(value)](const store::History& history, const auto&, const auto&) {
                Trace trace;
                for (const store::WindowEvent& event : history.windows) {
                    trace[event.step] = value(event.cls);
                }
                return trace;
            }};
}

Trace score_trace(const store::History& history, const store::RunRecord& run, const std::string& split) {
    Trace trace;
    for (const store::SnapshotEvent& event : history.snapshots) {
        const auto score = event.scores.find(run.configuration.task.metric);
        if (event.split == split && score != event.scores.end()) {
            trace[event.step] = 100 * score->second;
        }
    }
    return trace;
}

Trace memorisation_trace(const store::History& history, const store::RunRecord&, const std::string&) {
    Trace trace;
    for (const store::MemorisationEvent& event : history.memorisation) {
        trace[event.step] = 100 * event.share;
    }
    return trace;
}

Trace gradient_ratio_trace(const store::History& history, const store::RunRecord&, const std::string&) {
    Trace trace;
    for (const store::GradientsEvent& event : history.gradients) {
        for (const auto& [method, ratio] : event.ratios) {
            trace[event.step] = std::fmax(ratio, trace[event.step]);
        }
    }
    return trace;
}

std::vector<Quantity> all_quantities() {
    std::vector<Quantity> all{
        per_update("task_loss", "Task loss", "The task's own loss on each training batch, without any penalty.",
                   &store::StepEvent::task_loss),
        per_update("penalty", "Penalty",
                   "The method's penalty before its weight. Methods measure different things by it.",
                   &store::StepEvent::penalty),
        per_update("loss", "Objective", "What is minimised: the task loss and the weighted penalty.",
                   &store::StepEvent::loss),
        per_update("learning_rate", "Learning rate", "The schedule's rate at each update.",
                   &store::StepEvent::learning_rate),
        per_update("gradient_norm", "Gradient norm", "Before clipping.", &store::StepEvent::gradient_norm),
        per_update("throughput", "Tokens a second", "Real tokens over each update's wall time.",
                   [](const store::StepEvent& event) { return event.tokens / event.seconds; }),
        {"score", "Evaluation score",
         "The task's metric on the chosen split: on all rows at the first and last step, and on the probe rows "
         "between.",
         Origin::evaluation, score_trace},
        {"gradient_ratio", "Penalty's gradient / task's",
         "The norm of the weighted penalty's gradient over the task's, on a few training batches; of two penalties, "
         "the "
         "larger. Far below 1, the penalty is idle. Above 1 while the task's loss stays high, it overwhelms the task.",
         Origin::evaluation, gradient_ratio_trace},
        {"memorisation", "Memorised noise (%)",
         "The share of flipped training rows that the model predicts as their false label.", Origin::evaluation,
         memorisation_trace}};
    for (const analysis::Measure& measure : analysis::measures()) {
        all.push_back({measure.key, measure.title, measure.meaning, Origin::probe_rows});
    }
    const auto at_5 = [](const std::map<int, double>& by_k) {
        return by_k.contains(5) ? by_k.at(5) : store::undefined;
    };
    all.push_back(of_batches("gm_5", [at_5](const store::Diversity& window) { return at_5(window.gm); }));
    all.push_back(of_batches("hm_5", [at_5](const store::Diversity& window) { return at_5(window.hm); }));
    all.push_back(of_batches("rankme", &store::Diversity::rankme));
    all.push_back(of_batches("mean_norm", &store::Diversity::mean_norm));
    return all;
}

} // namespace

const std::vector<Quantity>& quantities() {
    static const std::vector<Quantity> all = all_quantities();
    return all;
}

const Quantity& find_quantity(std::string_view key) {
    std::vector<std::string> known;
    for (const Quantity& quantity : quantities()) {
        if (quantity.key == key) {
            return quantity;
        }
        known.push_back(quantity.key);
    }
    throw InputError("{}", unknown_name_message("quantity", key, known));
}

} // namespace eigenscope::results
