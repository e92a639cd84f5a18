#include "core/text/described_model.hpp"

#include "core/base/error.hpp"
#include "core/text/steps.hpp"

namespace eigenscope::text {
namespace {

void refuse_if_set(const nlohmann::json& model, std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
        const auto& value = member(model, key);
        const bool is_unset =
            value.is_string() ? value.get<std::string>().empty() : value.is_null() || value == false || value == 0;
        if (!is_unset) {
            throw InputError("{} = {} in its tokenizer.json is not supported", key, value.dump());
        }
    }
}

} // namespace

std::optional<std::int32_t> described_unknown_id(const StoredVocabulary& stored) {
    const auto& model = stored.description.at("model");
    const auto& id = member(model, "unk_id");
    if (id.is_number_unsigned() && id < stored.scores.size()) {
        return id.get<std::int32_t>();
    }
    const auto& token = member(model, "unk_token");
    const auto found = token.is_string() ? stored.ids.find(token.get<std::string>()) : stored.ids.end();
    if (found == stored.ids.end() && (stored.scheme == Scheme::wordpiece || stored.scheme == Scheme::unigram)) {
        throw InputError("its tokenizer.json names no unknown token that is in the vocabulary");
    }
    return found == stored.ids.end() ? std::nullopt : std::optional(found->second);
}

std::unique_ptr<SubwordModel> make_described_model(const StoredVocabulary& stored) {
    const auto& model = stored.description.at("model");
    const auto unknown_id = described_unknown_id(stored);
    const bool byte_level = is_byte_level(member(stored.description, "pre_tokenizer"));
    if (byte_level && stored.scheme != Scheme::byte_bpe) {
        throw InputError("ByteLevel with a model other than BPE, as in its tokenizer.json, is not supported");
    }
    if (stored.scheme == Scheme::wordpiece) {
        return make_wordpiece(stored.ids, {.unknown_id = *unknown_id,
                                           .continuation = model.value("continuing_subword_prefix", "##"),
                                           .longest_word = model.value("max_input_chars_per_word", std::size_t{100})});
    }
    if (stored.scheme == Scheme::unigram) {
        refuse_if_set(model, {"byte_fallback"});
        return make_unigram(stored.ids, stored.scores, *unknown_id);
    }
    refuse_if_set(model, {"dropout", "continuing_subword_prefix", "end_of_word_suffix"});
    return make_bpe(stored.ids, stored.merges,
                    {.byte_level = byte_level,
                     .takes_whole_words = stated(model, "ignore_merges").value_or(false),
                     .byte_fallback = stated(model, "byte_fallback").value_or(false),
                     .unknown_id = unknown_id,
                     .fuses_unknown = stated(model, "fuse_unk").value_or(false)});
}

} // namespace eigenscope::text
