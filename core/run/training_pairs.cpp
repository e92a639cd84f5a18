// The training rows of an embedding model, as distinct texts and the pairs among them.

#include "core/run/run_context.hpp"
#include "core/store/scoring.hpp"

#include <map>
#include <unordered_map>

namespace eigenscope::run {
namespace {

/// Numbers one side's texts, so that each is tokenised once however many rows have it.
class SideTexts {
public:
    std::int64_t add(const std::string& text) {
        const auto [place, is_new] = places_.try_emplace(text, std::ssize(texts_));
        if (is_new) {
            texts_.push_back(text);
        }
        return place->second;
    }

    std::vector<spec::Tokens> tokens(const RowSource& source, spec::Side side) const {
        const store::Embedding& embedding = *source.configuration.task.embedding;
        std::vector<data::Example> examples;
        examples.reserve(texts_.size());
        for (const auto text : texts_) {
            examples.push_back({embedding.prompt_of(side) + std::string(text)});
        }
        return source.tokenizer.encode_all(examples, embedding.length_of(side), source.progress);
    }

private:
    std::unordered_map<std::string_view, std::int64_t> places_;
    std::vector<std::string_view> texts_;
};

} // namespace

TokenisedRows RowSource::tokenise_pairs() const {
    const store::TaskSettings& task = configuration.task;
    TokenisedRows training{{workspace.read_rows(task.train)}};
    spec::Pairs& pairs = training.pairs;
    SideTexts firsts;
    SideTexts seconds;
    for (const store::Row& row : training.rows) {
        spec::Pair& pair = pairs.rows.emplace_back(firsts.add(row.text), seconds.add(row.text_pair.value()));
        std::ranges::transform(row.negatives, std::back_inserter(pair.negatives),
                               [&](const std::string& text) { return seconds.add(text); });
    }

    // Texts that the model cannot tell apart are one text, on whichever side they stand.
    std::map<std::vector<std::int32_t>, std::int64_t> known;
    const auto merge = [&](const SideTexts& texts, spec::Side side) {
        const int prompt = tokenizer.prompt_tokens(task.embedding->prompt_of(side), task.embedding->length_of(side));
        std::vector<std::int64_t> places;
        for (spec::Tokens& text : texts.tokens(*this, side)) {
            const auto [place, is_new] = known.try_emplace(text.ids, std::ssize(training.tokens));
            places.push_back(place->second);
            if (is_new) {
                training.tokens.push_back(std::move(text));
                pairs.prompt_tokens.push_back(prompt);
            }
        }
        return places;
    };
    const auto first_places = merge(firsts, spec::Side::first);
    const auto second_places = merge(seconds, spec::Side::second);
    for (spec::Pair& pair : pairs.rows) {
        pair.first = first_places[pair.first];
        pair.second = second_places[pair.second];
        std::ranges::for_each(pair.negatives, [&](std::int64_t& text) { text = second_places[text]; });
    }

    if (const auto& kind = store::kind_of(task); !kind.has(spec::Capability::documents)) {
        training.labels = store::labels_in(workspace.rows_path(task.train), kind, training.rows, task.outputs);
    } else if (!training.rows.front().label.empty()) {
        std::map<std::string_view, int> classes;
        pairs.classes.resize(training.tokens.size());
        for (std::size_t row = 0; const spec::Pair& pair : pairs.rows) {
            pairs.classes[pair.first] = pairs.classes[pair.second] =
                classes.try_emplace(training.rows[row++].label, classes.size()).first->second;
        }
    }
    return training;
}

double TokenisedRows::tokens_per_epoch() const {
    std::size_t count = 0;
    const auto add = [&](std::size_t text) { count += tokens[text].ids.size(); };
    for (const spec::Pair& pair : pairs.rows) {
        add(pair.first);
        add(pair.second);
        std::ranges::for_each(pair.negatives, add);
    }
    for (std::size_t row = 0; pairs.rows.empty() && row < tokens.size(); ++row) {
        add(row);
    }
    return static_cast<double>(count);
}

} // namespace eigenscope::run
