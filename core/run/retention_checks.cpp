#include "core/run/retention_checks.hpp"

#include "core/evaluation/retention.hpp"
#include "core/hub/model_hash.hpp"
#include "core/spec/storage.hpp"
#include "core/store/cached.hpp"

namespace eigenscope::run {
namespace {

spec::SentenceModel modules_of(const RunContext& context, const store::RetentionTask& task) {
    const std::string& folder = context.configuration.model.folder;
    auto modules = spec::read_sentence_model(folder, context.model_config());
    if (hub::sentence_modules_hash(modules, context.model_config()) != task.modules) {
        throw InputError("the sentence-transformers modules in {} are gone, or have changed since the run was planned; "
                         "run the study again",
                         folder);
    }
    return modules;
}

/// The texts are taken in parts, so that neither their tokens nor the unused pooling are ever held whole.
Matrix embed_in_parts(const RunContext& context, const train::LoadedModel& model, const store::RetentionTask& task,
                      std::span<const std::string> texts) {
    constexpr std::size_t part_size = 8192;
    const Progress& progress = context.heartbeat.progress();
    const int length = std::min(task.max_length, model.longest_row());
    const auto modules = task.modules.empty() ? std::nullopt : std::optional(modules_of(context, task));
    // The modules may leave the prompt out, so then no part holds both queries and documents.
    const std::size_t queries = modules ? task.eval.rows.count : 0;
    Matrix vectors;
    for (std::size_t first = 0; first < texts.size(); first = vectors.rows) {
        const std::size_t end = std::min(first + part_size, first < queries ? queries : texts.size());
        std::vector<data::Example> examples;
        for (const auto& text : texts.subspan(first, end - first)) {
            examples.push_back({text});
        }
        const auto tokens = context.tokenizer.encode_all(examples, length);
        Progress of_part = progress;
        of_part.on_advance = [&](std::string_view /*activity*/, std::uint64_t done, std::uint64_t total) {
            progress.advance("Measuring retention", first + done * tokens.size() / std::max<std::uint64_t>(total, 1),
                             texts.size());
        };
        const int prompt_tokens =
            context.tokenizer.prompt_tokens(first < queries ? task.query_prompt : task.document_prompt, length);
        const auto encoding = modules ? model.encode_sentences(tokens, *modules, prompt_tokens, of_part)
                                      : model.encode(tokens, {}, of_part);
        const Matrix& part =
            modules ? encoding.embedding : spec::pooled(encoding.top(), spec::pooling_named(task.pooling));
        vectors.columns = part.columns;
        vectors.values.reserve(texts.size() * part.columns);
        vectors.values.insert(vectors.values.end(), part.values.begin(), part.values.end());
        vectors.rows = end;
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
    const auto path = context.cache_path("retention", fmt::format("{} {} {}{} {} {:?} {:?}", task.eval.rows.hash,
                                                                  task.documents.hash, task.pooling, task.modules,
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
