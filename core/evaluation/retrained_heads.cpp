#include "core/evaluation/evaluation.hpp"

namespace eigenscope::evaluation {
namespace {

/// An encoder that was trained plainly gets a head with each loss, and a debiased one only a head with its own.
std::vector<std::string> losses_to_retrain_with(const spec::Values& training) {
    const auto& own = spec::choice_of(training, "debias");
    return own == "none" ? std::vector<std::string>{"none", "reweight", "poe"} : std::vector{own};
}

std::vector<Result> scores_of_new_heads(const Inputs& inputs) {
    const store::TaskSettings& task = inputs.task();
    const HeadRows rows{inputs.model->pooled_vectors(task.train),
                        inputs.labels(store::kind_of(task), task.train, task.outputs).classes,
                        static_cast<int>(task.outputs.size())};
    std::vector<Matrix> queries;
    for (const auto& [name, split] : inputs.snapshot) {
        queries.push_back(spec::pooled(split.set, inputs.head_pooling()));
    }
    std::vector<Result> results;
    for (auto training = task.head_training; const std::string& loss : losses_to_retrain_with(task.head_training)) {
        training["debias"] = loss;
        const auto logits = inputs.model->retrain_head(rows, training, queries);
        for (auto own = logits.begin(); const auto& [name, split] : inputs.snapshot) {
            results.push_back({name, store::Scorer(task, name).scores(split.set.labels(), *own++), loss});
        }
    }
    return results;
}

} // namespace

Evaluation declare_retrained_heads() {
    return {.name = "retrained_heads",
            .value_names = "head_{variant}_{quantity}",
            .meaning = "The task's scores with a fresh head that was trained on the frozen encoder. The variant is the "
                       "head's debiasing loss: none, reweight or poe.",
            .needs = Needs::model,
            .applies = [](const store::RunRecord& run) { return !run.configuration.task.head_training.empty(); },
            .compute = scores_of_new_heads};
}

} // namespace eigenscope::evaluation
