#include "core/run/evaluating.hpp"

#include "core/evaluation/retention.hpp"
#include "core/run/models/starting_model.hpp"
#include "core/run/retention_checks.hpp"
#include "core/run/training/debiasing.hpp"
#include "core/spec/storage.hpp"
#include "core/store/cached.hpp"
#include "core/train/head_retraining.hpp"

namespace eigenscope::run {
namespace {

class EvaluatedModel : public evaluation::Model {
public:
    EvaluatedModel(const RunContext& context, train::LoadedModel& model, int step)
        : context_(context), model_(model), step_(step) {}

    Matrix embed(const store::RetentionTask& task, std::span<const std::string> texts) const override {
        const bool is_untrained = context_.record.total_steps == 0 && !context_.configuration.imported;
        return embed_texts(context_, model_, step_ == 0 || is_untrained, task, texts);
    }

    std::map<spec::SplitName, spec::Encoding> encode_splits(bool scored) const override {
        const store::TaskSettings& task = context_.configuration.task;
        SplitEmbedder embedder(context_, model_);
        std::map<spec::SplitName, spec::Encoding> encodings;
        for (const auto& [name, split] : task.splits) {
            const TokenisedRows rows = context_.tokenise(split.rows, split.label_names);
            spec::Encoding& encoding = encodings[name] = model_.encode(rows.tokens, {}, progress());
            if (task.embedding && scored) {
                const auto all = spec::probe_positions(split.rows.count, split.rows.count);
                encoding.logits =
                    snapshot::compare_texts(task, split, rows, all, embedder.of(split, rows, progress()), progress());
            }
        }
        return encodings;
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

    std::vector<double> weight_changes() const override {
        std::vector<double> changes;
        with_starting_model(context_.workspace, context_.record, progress(),
                            [&](const train::LoadedModel& start) { changes = model_.weight_changes(start); });
        return changes;
    }

    void walk_to_pretrained(double own_mix, int points, const std::function<void(double)>& visit) override {
        with_starting_model(context_.workspace, context_.record, progress(),
                            [&](const train::LoadedModel& start) { model_.walk_from(start, own_mix, points, visit); });
    }

private:
    const Progress& progress() const { return context_.heartbeat.progress(); }

    spec::Encoding encode(const store::RowsRef& rows) const {
        return model_.encode(context_.tokenise(rows, std::nullopt).tokens, {}, progress());
    }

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
};

void evaluate_at(RunContext& context, Recorder& recorder, train::LoadedModel& model, int step,
                 const store::Snapshot& snapshot) {
    EvaluatedModel evaluated(context, model, step);
    evaluation::evaluate(context.record,
                         {context.workspace, context.record, step, snapshot, &evaluated, context.heartbeat.progress()});
    // A run that resumes has the events of step 0 already.
    const auto earlier = step == 0 ? store::read_history(context.folder.events_path()) : store::History();
    for (const auto& [set, task] : context.configuration.task.retention) {
        const auto is_recorded = [&](const auto& event) { return event.step == 0 && event.set == set; };
        if (set != store::general_holdout_set && std::ranges::none_of(earlier.retention, is_recorded)) {
            recorder.append(store::RetentionEvent{step == 0 ? 0 : context.record.total_steps, set,
                                                  evaluation::stored_retention(context.record, set, step)});
        }
    }
}

} // namespace

void evaluate_pretrained(RunContext& context, Recorder& recorder, train::LoadedModel& model) {
    evaluate_at(context, recorder, model, 0, recorder.pretrained());
}

void evaluate_tuned(RunContext& context, Recorder& recorder, train::LoadedModel& model, const store::Snapshot& last) {
    evaluate_at(context, recorder, model, store::last_step, last);
    recorder.mark(context.record.total_steps);
}

void evaluate_alone(RunContext& context, train::LoadedModel& model, int step, std::string_view name,
                    const Progress& progress) {
    EvaluatedModel evaluated(context, model, step);
    evaluation::evaluate(context.record, {context.workspace, context.record, step, {}, &evaluated, progress},
                         {&evaluation::find_evaluation(name), 1});
}

} // namespace eigenscope::run
