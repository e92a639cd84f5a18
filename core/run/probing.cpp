#include "core/run/probing.hpp"

#include "core/analysis/linear_probe.hpp"
#include "core/run/encoded_split.hpp"

namespace eigenscope::run {
namespace {

/// The [CLS] vectors of some rows.
using Embed = std::function<Matrix(const store::RowsRef&, const TokenisedRows&)>;

void probe_all(RunContext& context, const Embed& embed, store::Scores store::ProbeScores::* destination) {
    for (const auto& [name, task] : context.configuration.task.probes) {
        const auto& names = task.eval.label_names;
        const auto training = context.tokenise(task.train, names);
        const auto evaluation = context.tokenise(task.eval.rows, names);
        const auto logits =
            analysis::linear_probe_logits(embed(task.train, training), training.labels, static_cast<int>(names.size()),
                                          embed(task.eval.rows, evaluation));
        context.record.probes[name].*destination =
            scores_of(evaluation.labels, predictions_of(logits, task.eval), task.eval);
    }
}

Embed embedding_by(const RunContext& context, const train::LoadedModel& model) {
    return [&](const store::RowsRef&, const TokenisedRows& rows) {
        return model.encode(rows.tokens, {}, context.pulse.progress()).top().cls;
    };
}

} // namespace

void probe_pretrained(RunContext& context, const train::LoadedModel& model) {
    const auto through_cache = [&](const store::RowsRef& reference, const TokenisedRows& rows) {
        const auto path = context.cache_path("probes", reference.hash);
        store::EmbeddingSet set;
        if (!read_cached(path, [&] { set = store::read_embedding_set(path); })) {
            set.cls = embedding_by(context, model)(reference, rows);
            store::write_embedding_set(path, set);
        }
        return set.cls;
    };
    probe_all(context, through_cache, &store::ProbeScores::pretrained);
}

void probe_tuned(RunContext& context, const train::LoadedModel& model) {
    probe_all(context, embedding_by(context, model), &store::ProbeScores::tuned);
}

} // namespace eigenscope::run
