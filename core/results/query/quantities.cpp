#include "core/results/query/quantities.hpp"

#include "core/analysis/measures/measures.hpp"
#include "core/analysis/pair_geometry.hpp"
#include "core/analysis/tasks/task_kind.hpp"
#include "core/base/named.hpp"
#include "core/evaluation/retention.hpp"
#include "core/results/query/recorded_measures.hpp"
#include "core/spec/splits.hpp"

#include <cmath>

namespace eigenscope::results {
namespace {

using analysis::Better;
using Origin = Quantity::Origin;

/// One value for each event of a kind.
template <typename Event, typename Read>
auto for_each_event(std::vector<Event> store::History::* events, const Read& value_of) {
    return [=](const store::History& history) {
        std::vector<Value> values((history.*events).size());
        std::ranges::transform(history.*events, values.begin(), value_of);
        return values;
    };
}

Quantity per_update(analysis::QuantityInfo info, std::function<double(const store::StepEvent&)> number) {
    const auto value_of = [number = std::move(number)](const auto& event) { return Value{event.step, number(event)}; };
    return {std::move(info), Origin::update, for_each_event(&store::History::steps, value_of)};
}

Quantity of_batches(const std::string& name) {
    const analysis::Measure& measure = analysis::find_measure(name);
    const auto value_of = [name](const store::WindowEvent& event) {
        return Value{event.step, recorded_measure(event.cls, name), event.cls.n};
    };
    return {{"batches_" + name, measure.title + " of batches", measure.better,
             "Computed from a rolling window of the latest training batches' [CLS] vectors, with dropout on. It is "
             "updated between snapshots, but is not comparable with the snapshots' values."},
            Origin::training_batches,
            for_each_event(&store::History::windows, value_of)};
}

Quantity of_pairs(const analysis::QuantityInfo& measure) {
    const auto read = [name = measure.name](const store::History& history) {
        std::vector<Value> values;
        for (const store::SnapshotEvent& event : history.snapshots) {
            if (event.split == spec::eval_split && event.pairs && event.pairs->measures.contains(name)) {
                values.push_back({event.step, event.pairs->measures.at(name), event.diversity.mean.n});
            }
        }
        return values;
    };
    return {measure, Origin::pairs, read};
}

Value largest_ratio(const store::GradientsEvent& event) {
    Value largest{event.step};
    for (const auto& [method, ratio] : event.ratios) {
        largest.number = std::fmax(largest.number, ratio);
    }
    return largest;
}

Value memorised_share(const store::MemorisationEvent& event) {
    return {event.step, event.share, event.rows};
}

std::vector<Quantity> all_quantities() {
    using Step = store::StepEvent;
    std::vector<Quantity> all{
        per_update({"task_loss", "Task loss", Better::lower,
                    "The task's own loss on each training batch, without any penalty."},
                   &Step::task_loss),
        per_update({"penalty", "Penalty", Better::neither,
                    "The method's penalty before it is weighted. Penalties of different methods are not comparable."},
                   &Step::penalty),
        per_update({"loss", "Objective", Better::lower, "What is minimised: the task loss and the weighted penalty."},
                   &Step::loss),
        per_update({"learning_rate", "Learning rate", Better::neither, "The schedule's rate at each update."},
                   &Step::learning_rate),
        per_update(
            {"gradient_norm", "Gradient norm", Better::neither, "The norm of each update's gradient, before clipping."},
            &Step::gradient_norm),
        per_update({"throughput", "Tokens a second", Better::higher,
                    "The tokens in each update, without padding, "
                    "divided by its wall time."},
                   [](const Step& event) { return event.tokens / event.seconds; }),
        {{std::string(task_score), "Evaluation score", Better::higher,
          "The task's metric on the chosen split: on all rows at the first and last step, and on a fixed subset in "
          "between.",
          "%"},
         Origin::evaluation}};
    all.push_back({{std::string(evaluation_loss), "Evaluation loss", Better::lower,
                    "The task's loss on the rows that are scored. Cross-entropy rises with overconfidence, also while "
                    "the score still improves."},
                   Origin::evaluation});
    for (const analysis::QuantityInfo& metric : analysis::all_metrics()) {
        all.push_back({metric, Origin::evaluation});
    }
    all.push_back({{"gradient_ratio", "Penalty's gradient / task's", Better::neither,
                    "The ratio of the weighted penalty's gradient norm to the task loss's, on a few training batches. "
                    "With two penalties, the larger ratio is shown. Far below 1, the penalty has little effect. Above "
                    "1 while the task's loss stays high, it overwhelms the task."},
                   Origin::evaluation,
                   for_each_event(&store::History::gradients, largest_ratio)});
    all.push_back({{"memorisation", "Memorised noise", Better::lower,
                    "The share of flipped training rows that the model predicts as their false label.", "%"},
                   Origin::evaluation,
                   for_each_event(&store::History::memorisation, memorised_share)});
    all.push_back({{std::string(retention_score), "Retention", Better::higher,
                    "How well the model still does what it was not fine-tuned on: a retention task's own metric, or "
                    "nDCG@10 of search in the general set. `values` names it by that metric, as in retention_ndcg_10.",
                    "%"},
                   Origin::retention});
    all.push_back(
        {evaluation::find_evaluation(retention_score).quantity(evaluation::neighbours_kept), Origin::retention});
    std::ranges::transform(analysis::pair_measures(), std::back_inserter(all), of_pairs);
    for (const analysis::Measure& measure : analysis::measures()) {
        all.push_back({measure, Origin::probe_rows});
    }
    for (const char* name : {"gm_5", "hm_5", "rankme", "mean_norm"}) {
        all.push_back(of_batches(name));
    }
    return all;
}

} // namespace

const std::vector<Quantity>& quantities() {
    static const std::vector<Quantity> all = all_quantities();
    return all;
}

const Quantity& find_quantity(std::string_view name) {
    return find_named(quantities(), "quantity", name);
}

} // namespace eigenscope::results
