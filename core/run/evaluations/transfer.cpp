#include "core/run/evaluations/transfer.hpp"

#include "core/analysis/stats/linear_probe.hpp"
#include "core/store/transfer_predictions.hpp"
#include "core/train/head_retraining.hpp"

namespace eigenscope::run {
namespace {

/// Returns the rows' vectors, with the pooling that the run's head uses.
using Embed = std::function<Matrix(const store::RowsRef&, const TokenisedRows&)>;

void transfer_to_all(RunContext& context, const Embed& embed, store::Stage stage) {
    const auto destination =
        stage == store::Stage::tuned ? &store::TransferScores::tuned : &store::TransferScores::pretrained;
    const auto& kind = analysis::find_task_kind("classification");
    store::TransferPredictions predictions;
    for (const auto& [name, task] : context.configuration.task.probes) {
        const auto& names = task.eval.label_names;
        const auto training = context.tokenise(task.train, names, &kind);
        const auto evaluation = context.tokenise(task.eval.rows, names, &kind);
        const auto classes = static_cast<int>(names.size());
        auto vectors = embed(task.train, training);
        const auto queries = embed(task.eval.rows, evaluation);
        const auto scores = [&](store::TransferHead head, const Matrix& logits) {
            const store::Scorer scorer(kind, task.eval);
            const auto& kept = predictions[{name, head}] = {evaluation.labels.classes, scorer.predict(logits).classes};
            return scorer.scores(kept.labels(), kept.predictions());
        };
        context.record.probes[name].*destination =
            scores(store::TransferHead::logistic,
                   analysis::linear_probe_logits(vectors, training.labels.classes, classes, queries));
        if (const auto& trained = context.configuration.task.trained_probes; trained.contains(name)) {
            const train::HeadTraining setup{
                .model_folder = context.workspace.model_folder(context.configuration.model),
                .classes = classes,
                .settings = spec::TrainingSettings(spec::resolve(spec::training_parameters({}), trained.at(name))),
                .seed = static_cast<std::uint64_t>(context.record.seed),
                .vectors = std::move(vectors),
                .labels = training.labels.classes};
            context.record.trained_probes[name].*destination = scores(
                store::TransferHead::trained, train::train_linear_head(setup, queries, context.heartbeat.progress()));
        }
    }
    if (!predictions.empty()) {
        store::write_transfer_predictions(store::transfer_path(context.folder, stage), predictions);
    }
}

Embed embedding_by(const RunContext& context, const train::LoadedModel& model) {
    return [&](const store::RowsRef&, const TokenisedRows& rows) {
        return Matrix(spec::pooled(model.encode(rows.tokens, {}, context.heartbeat.progress()).top(),
                                   spec::pooling_named(context.configuration.head_pooling)));
    };
}

} // namespace

void transfer_pretrained(RunContext& context, const train::LoadedModel& model) {
    const auto through_cache = [&](const store::RowsRef& reference, const TokenisedRows& rows) {
        const auto path =
            context.cache_path("probes", reference.hash + (context.configuration.head_pooling == "cls" ? "" : " mean"));
        store::EmbeddingSet set;
        if (!read_cached(path, [&] { set = store::read_embedding_set(path); })) {
            set.cls = embedding_by(context, model)(reference, rows);
            store::write_embedding_set(path, set);
        }
        return set.cls;
    };
    transfer_to_all(context, through_cache, store::Stage::pretrained);
}

void transfer_tuned(RunContext& context, const train::LoadedModel& model) {
    transfer_to_all(context, embedding_by(context, model), store::Stage::tuned);
}

} // namespace eigenscope::run
