#include "core/run/retention_checks.hpp"

#include "core/base/matrix_rows.hpp"
#include "core/evaluation/retention.hpp"
#include "core/run/text_embedding.hpp"
#include "core/spec/storage.hpp"
#include "core/store/cached.hpp"

namespace eigenscope::run {
namespace {

Matrix embed_both_sides(const RunContext& context, const train::LoadedModel& model, const store::RetentionTask& task,
                        std::span<const std::string> texts) {
    const Progress& whole = context.heartbeat.progress();
    const auto embed = [&](spec::Side side, std::size_t first, std::size_t end) {
        Progress progress = whole;
        progress.on_advance = [&](std::string_view /*activity*/, std::uint64_t done, std::uint64_t /*total*/) {
            whole.advance("Measuring retention", first + done, texts.size());
        };
        return embed_side(context, model, task, side, texts.subspan(first, end - first), progress);
    };
    Matrix firsts = embed(spec::Side::first, 0, task.eval.rows.count);
    return stacked(std::move(firsts), embed(spec::Side::second, task.eval.rows.count, texts.size()));
}

class TunedEmbedder : public evaluation::Embedder {
public:
    TunedEmbedder(const RunContext& context, const train::LoadedModel& model) : context_(context), model_(model) {}

    Matrix embed(const store::RetentionTask& task, std::span<const std::string> texts) const override {
        return embed_both_sides(context_, model_, task, texts);
    }

private:
    const RunContext& context_;
    const train::LoadedModel& model_;
};

} // namespace

Matrix embed_texts(const RunContext& context, const train::LoadedModel& model, bool is_pretrained,
                   const store::RetentionTask& task, std::span<const std::string> texts) {
    const auto compute = [&] { return embed_both_sides(context, model, task, texts); };
    if (!is_pretrained) {
        return compute();
    }
    const auto path = context.cache_path("retention", fmt::format("{} {} {}{} {} {:?} {:?}", task.eval.rows.hash,
                                                                  task.eval.documents.hash, task.pooling, task.modules,
                                                                  std::min(task.max_length, model.longest_row()),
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
    const double trained_tokens = training.tokens_per_epoch() * spec::integer_of(configuration.training, "epochs");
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
