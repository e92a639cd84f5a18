#pragma once

#include "core/text/vocabulary_files.hpp"

// Which tokenisers give the ids of `transformers` here. Any other is refused, as it would be wrong without a sign.
namespace eigenscope::text {

/// The class that a folder's files state.
struct TokenizerClass {
    /// Empty if they state none.
    std::string name;
    /// Nothing for a class that is unstated or generic.
    std::optional<Scheme> scheme;

    /// Such a class has no steps of its own: `transformers` runs tokenizer.json as it stands.
    bool is_generic() const { return name.starts_with("PreTrainedTokenizer") || name == "TokenizersBackend"; }
};

/// From tokenizer_config.json, or else config.json. Throws InputError for one that is not supported.
TokenizerClass read_tokenizer_class(const nlohmann::json& settings, const nlohmann::json& model_config);

/// Throws InputError for a vocabulary that is not the class's, and for steps that are not implemented.
void check_steps(const TokenizerClass& stated, const nlohmann::json& settings, const StoredVocabulary& stored);

/// For a generic class: throws InputError unless tokenizer.json lays texts out with these special tokens, as BERT does
/// or, with `doubled`, as RoBERTa does.
void check_layout(const StoredVocabulary& stored, const std::string& first, const std::string& separator, bool doubled);

} // namespace eigenscope::text
