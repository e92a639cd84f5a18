#include "core/run/evaluating.hpp"

#include "core/evaluation/evaluation.hpp"
#include "core/run/training/debiasing.hpp"
#include "core/store/cached.hpp"
#include "core/train/head_retraining.hpp"

namespace eigenscope::run {
namespace {

class EvaluatedModel : public evaluation::Model {
public:
    EvaluatedModel(const RunContext& context, train::LoadedModel& model, int step, LendPretrained lend_pretrained)
        : context_(context), model_(model), step_(step), lend_pretrained_(std::move(lend_pretrained)) {}

    spec::Encoding encode(const store::RowsRef& rows) const override {
        return model_.encode(context_.tokenise(rows, std::nullopt).tokens, {}, progress());
    }

    Matrix pooled_vectors(const store::RowsRef& rows) const override {
        const spec::Pooling pooling = spec::pooling_named(context_.configuration.head_pooling);
        if (step_ != 0) {
            return spec::pooled(encode(rows).top(), pooling);
        }
        const auto path = context_.cache_path("probes", rows.hash + (pooling == spec::Pooling::cls ? "" : " mean"));
        store::EmbeddingSet set;
        if (!store::read_cached(path, [&] { set = store::read_embedding_set(path); })) {
            set.cls = spec::pooled(encode(rows).top(), pooling);
            store::write_embedding_set(path, set);
        }
        return set.cls;
    }

    Matrix head_logits(const Matrix& vectors) const override { return model_.head_logits(vectors); }

    Matrix train_linear_head(const evaluation::HeadRows& rows, const spec::Values& training,
                             const Matrix& queries) const override {
        return train::train_linear_head(head_training(rows, spec::resolve(spec::training_parameters({}), training)),
                                        queries, progress());
    }

    std::vector<Matrix> retrain_head(const evaluation::HeadRows& rows, const spec::Values& training,
                                     std::span<const Matrix> queries) const override {
        auto setup = head_training(rows, training);
        setup.bias_log_probabilities = read_bias_predictions(context_);
        return train::retrain_head(setup, queries, progress());
    }

    void walk_to_pretrained(double own_mix, int points, const std::function<void(double)>& visit) override {
        lend_pretrained_(
            [&](const train::LoadedModel& pretrained) { model_.walk_from(pretrained, own_mix, points, visit); });
    }

private:
    const Progress& progress() const { return context_.heartbeat.progress(); }

    train::HeadTraining head_training(const evaluation::HeadRows& rows, const spec::Values& training) const {
        return {.model_folder = context_.workspace.model_folder(context_.configuration.model),
                .classes = rows.classes,
                .settings = spec::TrainingSettings(training),
                .seed = static_cast<std::uint64_t>(context_.record.seed),
                .vectors = rows.vectors,
                .labels = {rows.labels}};
    }

    const RunContext& context_;
    train::LoadedModel& model_;
    int step_;
    LendPretrained lend_pretrained_;
};

void evaluate_at(RunContext& context, train::LoadedModel& model, int step, const store::Snapshot& snapshot,
                 const LendPretrained& lend_pretrained) {
    EvaluatedModel evaluated(context, model, step, lend_pretrained);
    evaluation::evaluate(context.record,
                         {context.workspace, context.record, step, snapshot, &evaluated, context.heartbeat.progress()});
}

} // namespace

void evaluate_pretrained(RunContext& context, train::LoadedModel& model, const store::Snapshot& first) {
    evaluate_at(context, model, 0, first, {});
}

void evaluate_tuned(RunContext& context, train::LoadedModel& model, const store::Snapshot& last,
                    const LendPretrained& lend_pretrained) {
    evaluate_at(context, model, store::last_step, last, lend_pretrained);
}

} // namespace eigenscope::run
