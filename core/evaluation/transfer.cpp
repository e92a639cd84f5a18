#include "core/analysis/stats/linear_probe.hpp"
#include "core/evaluation/retention.hpp"

namespace eigenscope::evaluation {
namespace {

std::vector<Result> probe_other_tasks(const Inputs& inputs) {
    const auto& kind = analysis::probe_kind();
    std::vector<Result> results;
    for (const auto& [name, other] : inputs.task().probes) {
        const auto& names = other.eval.label_names;
        const HeadRows training{inputs.embedder->pooled_vectors(other.train),
                                inputs.labels(kind, other.train, names).classes, static_cast<int>(names.size())};
        const Matrix queries = inputs.embedder->pooled_vectors(other.eval.rows);
        const spec::Labels labels = inputs.labels(kind, other.eval.rows, names);
        const auto add = [&](const std::string& variant, const Matrix& logits) {
            const store::Scorer scorer(kind, other.eval);
            const spec::Labels predictions = scorer.predict(logits);
            results.push_back(
                {name, scorer.scores(labels, predictions), variant, {labels.classes, predictions.classes}});
        };
        add("", analysis::linear_probe_logits(training.vectors, training.labels, training.classes, queries));
        if (const auto& trained = inputs.task().trained_probes; trained.contains(name)) {
            add("trained", inputs.model->train_linear_head(training, trained.at(name), queries));
        }
    }
    return results;
}

} // namespace

Evaluation declare_transfer() {
    return {.name = "transfer",
            .value_names = "{variant}transfer_{quantity}",
            .meaning = "Probing: another task's scores with a logistic regression on the frozen encoder, before and "
                       "after fine-tuning. The variant trained_ has a trained linear layer instead.",
            .needs = Needs::embedder,
            .sets = Sets::other_tasks,
            .before_training = true,
            .applies = [](const store::RunRecord& run) { return !run.configuration.task.probes.empty(); },
            .compute = probe_other_tasks,
            .variant_text = variant_prefix};
}

} // namespace eigenscope::evaluation
