#include "core/evaluation/retention.hpp"

#include "core/analysis/neighbours.hpp"
#include "core/analysis/search.hpp"
#include "core/base/concerning.hpp"
#include "core/base/matrix_rows.hpp"
#include "core/spec/storage.hpp"
#include "core/store/evaluated_rows.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace eigenscope::evaluation {
namespace {

const std::string retention_name = "retention";
/// The variant under which step 0 stores each text's neighbours, in place of labels.
const std::string neighbours_variant = "neighbours";
constexpr std::string_view mix_prefix = "mix_";
constexpr std::size_t neighbours_per_text = 10;

/// Text after text, for a fixed sample of the texts.
std::vector<int> cosine_neighbours(const Matrix& vectors) {
    constexpr std::size_t most_texts = 1000;
    const Matrix sample = rows_at(vectors, spec::probe_positions(vectors.rows, most_texts));
    std::vector<int> rows;
    for (const auto& found : analysis::nearest_neighbours(sample, neighbours_per_text).found) {
        rows.push_back(static_cast<int>(found.row));
    }
    return rows;
}

double share_kept(const std::vector<int>& before, const std::vector<int>& after, std::size_t texts) {
    if (before.size() != after.size()) {
        return store::undefined;
    }
    const std::size_t each = std::min(neighbours_per_text, texts - 1);
    double kept = 0;
    for (std::size_t index = 0; index < after.size(); ++index) {
        kept += static_cast<double>(
            std::ranges::count(std::span(before).subspan(index - index % each, each), after[index]));
    }
    return kept / static_cast<double>(after.size());
}

struct RetentionResult {
    Result scored;
    std::vector<int> neighbours;
};

RetentionResult measure_retention(const store::Workspace& workspace, const store::RunPlan& run, const std::string& set,
                                  const Embedder& embedder, bool is_pretrained, const Progress& progress) {
    store::RetentionTask task = run.configuration.task.retention.at(set);
    if (const auto& source = run.configuration.imported; !is_pretrained && source && source->embeddings.contains(set)) {
        static_cast<store::Embedding&>(task) = source->embeddings.at(set);
    }
    const auto& kind = analysis::find_task_kind(task.kind);
    const auto rows = workspace.read_rows(task.eval.rows);
    Matrix vectors = embedder.embed(task, retention_texts(workspace, task));
    // A model that has diverged finds nothing. The check of its outputs reports the divergence.
    std::ranges::replace_if(vectors.values, [](float value) { return !std::isfinite(value); }, 0);
    RetentionResult result{.scored = {set}, .neighbours = cosine_neighbours(vectors)};
    if (task.normalised) {
        vectors = analysis::directions_of(vectors);
    }
    const std::size_t texts = vectors.rows;
    const Matrix first = rows_at(vectors, std::views::iota(std::size_t{0}, rows.size()));
    vectors = rows_at(vectors, std::views::iota(rows.size(), texts));

    std::vector<std::string> written(rows.size());
    std::ranges::transform(rows, written.begin(), &store::Row::label);
    concerning(workspace.rows_path(task.eval.rows).string() + " is damaged", [&] {
        const spec::Labels labels = kind.parse(written, {});
        const spec::Labels predictions = kind.predict(kind.compare(first, vectors, written, progress), {});
        result.scored.values = kind.score(labels, predictions, -1);
        result.scored.rows = {.target = labels.values, .estimate = predictions.values};
    });
    const store::ValueKey before{retention_name, neighbours_variant, set, 0};
    result.scored.values[neighbours_kept] =
        is_pretrained
            ? 1
            : share_kept(store::read_evaluated_rows(workspace.run(run.id), before).label, result.neighbours, texts);
    return result;
}

std::vector<Result> score_retention_tasks(const Inputs& inputs) {
    std::vector<Result> results;
    for (const auto& [set, task] : inputs.task().retention) {
        auto [scored, neighbours] =
            measure_retention(inputs.workspace, inputs.run, set, *inputs.embedder, inputs.step == 0, inputs.progress);
        results.push_back(std::move(scored));
        if (inputs.step == 0) {
            results.push_back({.set = set, .variant = neighbours_variant, .rows = {.label = std::move(neighbours)}});
        }
    }
    return results;
}

} // namespace

std::vector<std::string> retention_texts(const store::Workspace& workspace, const store::RetentionTask& task) {
    const auto rows = workspace.read_rows(task.eval.rows);
    std::vector<std::string> texts;
    texts.reserve(rows.size() + std::max(rows.size(), task.eval.documents.count));
    for (const auto& row : rows) {
        texts.push_back(task.query_prompt + row.text);
    }
    for (const auto& row : task.eval.documents.count > 0 ? workspace.read_rows(task.eval.documents) : rows) {
        texts.push_back(task.document_prompt + row.text_pair.value_or(row.text));
    }
    return texts;
}

double approximate_tokens(std::size_t bytes, int max_length) {
    return std::min<double>(static_cast<double>(bytes) / 4.5 + 2, max_length);
}

double approximate_tokens(const store::Workspace& workspace, const store::RetentionTask& task) {
    double tokens = 0;
    for (const auto& text : retention_texts(workspace, task)) {
        tokens += approximate_tokens(text.size(), task.max_length);
    }
    return tokens;
}

store::Scores score_retention(const store::Workspace& workspace, const store::RunPlan& run, const std::string& set,
                              const Embedder& embedder, const Progress& progress) {
    return measure_retention(workspace, run, set, embedder, false, progress).scored.values;
}

store::Scores stored_retention(const store::RunRecord& run, const std::string& set, int step) {
    store::Scores scores;
    for (const auto& [key, value] : run.evaluated) {
        if (key == store::ValueKey{retention_name, "", set, step, key.quantity}) {
            scores[key.quantity] = value;
        }
    }
    return scores;
}

std::vector<store::ValueKey> retention_keys(const store::RunPlan& run,
                                            const std::map<std::string, std::string>& probe_metrics) {
    const store::TaskSettings& own = run.configuration.task;
    std::vector<store::ValueKey> keys;
    for (const auto& [set, task] : own.retention) {
        if (set != store::general_holdout_set) {
            keys.push_back({retention_name, "", set, store::last_step, task.metric});
        }
    }
    for (const auto& [set, metric] : probe_metrics) {
        if (own.probes.contains(set)) {
            keys.push_back({"transfer", "", set, store::last_step, metric});
        }
    }
    std::ranges::stable_partition(keys, [](const store::ValueKey& key) { return key.set != store::general_set; });
    return keys;
}

std::vector<store::ValueKey> retention_keys(const store::RunPlan& run) {
    std::map<std::string, std::string> probe_metrics;
    for (const auto& name : std::views::keys(run.configuration.task.probes)) {
        probe_metrics[name] = analysis::probe_kind().metrics.front().name;
    }
    return retention_keys(run, probe_metrics);
}

double chance_level(const store::Workspace& workspace, const store::RunPlan& run, const store::ValueKey& key) {
    const store::TaskSettings& own = run.configuration.task;
    const auto [split, kind] = find_evaluation(key.evaluation).set_of(run, key.set);
    const auto rows = workspace.read_rows(split.rows);
    if (!kind.has(spec::Capability::documents)) {
        const auto training =
            key.evaluation == retention_name ? rows : workspace.read_rows(own.probes.at(key.set).train);
        return analysis::score_in(kind.trivial_scores(store::labels_of(kind, training, split.label_names),
                                                      store::labels_of(kind, rows, split.label_names),
                                                      {split.label_names, split.output_labels, split.positive}),
                                  key.quantity);
    }
    double sum = 0;
    for (const auto& row : rows) {
        const auto scores = analysis::search_by_chance(spec::parse_relevance(row.label),
                                                       own.retention.at(key.set).eval.documents.count);
        sum += key.quantity == "ndcg_10"     ? scores.ndcg_10
               : key.quantity == "recall_10" ? scores.recall_10
                                             : scores.reciprocal_rank;
    }
    return sum / static_cast<double>(rows.size());
}

std::string mix_variant(double mix) {
    return fmt::format("{}{}", mix_prefix, mix);
}

std::optional<double> mix_of(std::string_view variant) {
    return variant.starts_with(mix_prefix) ? parse_number(variant.substr(mix_prefix.size())) : std::nullopt;
}

std::string variant_prefix(const std::string& variant) {
    const auto mix = mix_of(variant);
    return mix ? fmt::format("{}{:.3g}_", mix_prefix, *mix) : variant.empty() ? "" : variant + '_';
}

Evaluation declare_retention() {
    return {.name = retention_name,
            .value_names = "{variant}retention_{quantity}",
            .meaning =
                "The scores of a similarity or retrieval task, or of the general set, before and after "
                "fine-tuning. A variant such as mix_0.6_ is a point on the path back to the pre-trained weights.",
            .needs = Needs::embedder,
            .sets = Sets::retention_tasks,
            .before_training = true,
            .quantities = {{neighbours_kept, "Neighbours kept", analysis::Better::higher,
                            "The share of each text's 10 nearest neighbours by cosine that it had in the pre-trained "
                            "model too, among up to 1,000 of a retention task's texts. It measures change, which may "
                            "also be for the better.",
                            "%", 0, 1}},
            .applies = [](const store::RunRecord& run) { return !run.configuration.task.retention.empty(); },
            .compute = score_retention_tasks,
            .variant_text = variant_prefix};
}

} // namespace eigenscope::evaluation
