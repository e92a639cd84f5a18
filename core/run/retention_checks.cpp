#include "core/run/retention_checks.hpp"

#include "core/evaluation/retention.hpp"
#include "core/spec/storage.hpp"
#include "core/store/cached.hpp"

namespace eigenscope::run {
namespace {

/// The texts are taken in parts, so that neither their tokens nor the unused pooling are ever held whole.
Matrix embed_in_parts(const RunContext& context, const train::LoadedModel& model, const store::RetentionTask& task,
                      std::span<const std::string> texts) {
    constexpr std::size_t part_size = 8192;
    const Progress& progress = context.heartbeat.progress();
    Matrix vectors(texts.size(), context.configuration.model.hidden_size);
    for (std::size_t first = 0; first < texts.size(); first += part_size) {
        std::vector<data::Example> examples;
        for (const auto& text : texts.subspan(first, std::min(part_size, texts.size() - first))) {
            examples.push_back({text});
        }
        const auto tokens = context.tokenizer.encode_all(examples, std::min(task.max_length, model.longest_row()));
        Progress of_part = progress;
        of_part.on_advance = [&](std::string_view /*activity*/, std::uint64_t done, std::uint64_t total) {
            progress.advance("Measuring retention", first + done * tokens.size() / std::max<std::uint64_t>(total, 1),
                             texts.size());
        };
        const auto encoding = model.encode(tokens, {}, of_part);
        std::ranges::copy(spec::pooled(encoding.top(), spec::pooling_named(task.pooling)).values,
                          vectors.row(first).begin());
    }
    return vectors;
}

class TunedEmbedder : public evaluation::Embedder {
public:
    TunedEmbedder(const RunContext& context, const train::LoadedModel& model) : context_(context), model_(model) {}

    Matrix embed(const store::RetentionTask& task, std::span<const std::string> texts) const override {
        return embed_in_parts(context_, model_, task, texts);
    }

private:
    const RunContext& context_;
    const train::LoadedModel& model_;
};

} // namespace

Matrix embed_texts(const RunContext& context, const train::LoadedModel& model, bool is_pretrained,
                   const store::RetentionTask& task, std::span<const std::string> texts) {
    const auto compute = [&] { return embed_in_parts(context, model, task, texts); };
    if (!is_pretrained) {
        return compute();
    }
    const auto path =
        context.cache_path("retention", fmt::format("{} {} {} {} {:?} {:?}", task.eval.rows.hash, task.documents.hash,
                                                    task.pooling, std::min(task.max_length, model.longest_row()),
                                                    task.query_prompt, task.document_prompt));
    // The general set stays off the disk, where its file would be as private as the first study that needed it.
    const auto& sets = context.configuration.task.retention;
    for (const auto& name : {store::general_set, store::general_holdout_set}) {
        if (sets.contains(name) && sets.at(name) == task) {
            return context.worker_cache.get(path, compute, [](const Matrix& own) { return 4 * own.values.size(); });
        }
    }
    store::EmbeddingSet set;
    if (!store::read_cached(path, [&] { set = store::read_embedding_set(path); })) {
        set.cls = compute();
        store::write_embedding_set(path, set);
    }
    return std::move(set.cls);
}

std::multimap<int, std::string> retention_checks(const RunContext& context, const TokenisedRows& training,
                                                 int total_steps) {
    const auto& configuration = context.configuration;
    double trained_tokens = 0;
    for (const auto& row : training.tokens) {
        trained_tokens += static_cast<double>(row.ids.size()) * spec::integer_of(configuration.training, "epochs");
    }
    std::multimap<int, std::string> checks;
    for (const auto& [set, task] : configuration.task.retention) {
        if (set == store::general_holdout_set) {
            continue;
        }
        const double tokens = evaluation::approximate_tokens(context.workspace, task);
        const int fewest = set == store::general_set ? 1 : 0;
        for (const int step :
             spec::retention_schedule(configuration.storage, trained_tokens, tokens, fewest, total_steps)) {
            checks.emplace(step, set);
        }
    }
    return checks;
}

std::vector<std::string> cheap_retention_tasks(const RunContext& context) {
    constexpr double most_tokens = 100'000;
    std::vector<std::string> sets;
    for (const auto& [set, task] : context.configuration.task.retention) {
        if (evaluation::approximate_tokens(context.workspace, task) <= most_tokens) {
            sets.push_back(set);
        }
    }
    return sets;
}

store::RetentionEvent check_retention(const RunContext& context, const train::LoadedModel& model, int step,
                                      const std::string& set) {
    return {step, set,
            evaluation::score_retention(context.workspace, context.record, set, TunedEmbedder(context, model),
                                        context.heartbeat.progress())};
}

} // namespace eigenscope::run
