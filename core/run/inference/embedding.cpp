#include "core/run/inference/embedding.hpp"

#include "core/data/labels/labels.hpp"

#include <numeric>

namespace eigenscope::run {
namespace {

constexpr int usual_length = 128;

std::vector<spec::Tokens> prompted_tokens(const text::Tokenizer& tokenizer, std::vector<data::Example> examples,
                                          const std::string& prompt, int max_length, const Progress& progress) {
    for (auto& example : examples) {
        example.text.insert(0, prompt);
    }
    return tokenizer.encode_all(examples, max_length, progress);
}

spec::Encoding encode_texts(const ModelSource& source, const std::vector<data::Example>& examples,
                            std::optional<int> max_length, bool mean_padding, const Progress& progress) {
    const auto& model = source.model();
    const auto sentences = source.sentence_model(progress);
    int length = max_length.value_or(usual_length);
    if (!sentences || (sentences->root.empty() && !source.embeds())) {
        return model.encode(source.tokenizer(length, progress).encode_all(examples, length, progress), {}, progress,
                            mean_padding ? length : 0);
    }
    if (!sentences->left_out.empty()) {
        progress.note(fmt::format("The embeddings are computed without {}.", join(sentences->left_out, " or ")));
    }
    const int sentence_length = max_length.value_or(std::min(sentences->max_length, model.longest_row()));
    // A classifier was trained on its texts without the prompt, and its own vectors are of those.
    const bool is_classifier = !source.embeds() && (source.is_run() || !source.outputs().empty());
    length = is_classifier ? length : sentence_length;
    const auto tokenizer = source.tokenizer(length, progress);
    const auto& prompt = sentences->default_prompt;
    const auto prompted = prompted_tokens(tokenizer, examples, prompt, sentence_length, progress);
    auto encoding =
        model.encode_sentences(prompted, *sentences, tokenizer.prompt_tokens(prompt, sentence_length), progress);
    const auto own = is_classifier ? tokenizer.encode_all(examples, length, progress) : prompted;
    if (mean_padding || !std::ranges::equal(own, prompted, {}, &spec::Tokens::ids, &spec::Tokens::ids)) {
        Matrix embedding = std::move(encoding.embedding);
        encoding = model.encode(own, {}, progress, mean_padding ? length : 0);
        encoding.embedding = std::move(embedding);
    }
    return encoding;
}

} // namespace

store::EmbeddingSet embed_dataset(const ModelSource& source, const data::Dataset& dataset,
                                  std::optional<int> max_length, bool mean_padding, const Progress& progress) {
    auto encoding = encode_texts(source, dataset.examples, max_length, mean_padding, progress);
    auto& top = encoding.layers.rbegin()->second;
    store::EmbeddingSet set{.cls = std::move(top.cls),
                            .mean = std::move(top.mean),
                            .row = std::vector<std::int64_t>(dataset.examples.size()),
                            .embedding = std::move(encoding.embedding)};
    if (spec::traits_of(dataset.kind).has(spec::Capability::class_labels)) {
        set.label_names = data::label_names(dataset.examples);
        set.label = data::label_indices(dataset.examples, set.label_names, "the data");
    } else {
        set.label.assign(dataset.examples.size(), -1);
        progress.note("The labels are not classes, so the vectors are written without them.");
    }
    std::iota(set.row.begin(), set.row.end(), 0);
    if (!source.outputs().empty()) {
        set.logits = std::move(encoding.logits);
        set.logit_names = source.outputs();
    }
    return set;
}

} // namespace eigenscope::run
