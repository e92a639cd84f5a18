#pragma once

#include "core/text/vocabulary_files.hpp"

// Builds the subword model with the settings in tokenizer.json. Both functions throw InputError, naming the setting.
namespace eigenscope::text {

std::optional<std::int32_t> described_unknown_id(const StoredVocabulary& stored);
std::unique_ptr<SubwordModel> make_described_model(const StoredVocabulary& stored);

} // namespace eigenscope::text
