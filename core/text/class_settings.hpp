#pragma once

#include "core/text/support.hpp"

// The keys of tokenizer_config.json that override tokenizer.json in `transformers`.
namespace eigenscope::text {

/// Throws InputError, naming the key, for a setting that changes the ids and is not implemented.
void refuse_settings(const nlohmann::json& settings, const TokenizerClass& stated);

/// Changes the steps from tokenizer.json as the class does for these settings. Returns whether any step changed.
bool apply_settings(const nlohmann::json& settings, const TokenizerClass& stated, StoredVocabulary& stored);

/// Whether `transformers` gives the model each token's type.
bool gives_token_types(const nlohmann::json& settings, const TokenizerClass& stated);

} // namespace eigenscope::text
