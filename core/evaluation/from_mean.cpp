#include "core/evaluation/evaluation.hpp"

namespace eigenscope::evaluation {
namespace {

std::vector<Result> scores_from_mean(const Inputs& inputs) {
    std::vector<Result> results;
    for (const auto& [name, split] : inputs.snapshot) {
        if (const store::EmbeddingSet& set = split.set; set.is_scored()) {
            const store::Scorer scorer(inputs.task(), name);
            results.push_back({name, scorer.scores(set.labels(), inputs.model->head_logits(set.mean))});
        }
    }
    return results;
}

} // namespace

Evaluation declare_from_mean() {
    return {.name = "from_mean",
            .value_names = "from_mean_{quantity}",
            .meaning = "The task's scores when the trained head is given the [MEAN] vectors.",
            .needs = Needs::model,
            .applies = [](const store::RunRecord& run) { return !run.configuration.task.embedding; },
            .compute = scores_from_mean};
}

} // namespace eigenscope::evaluation
