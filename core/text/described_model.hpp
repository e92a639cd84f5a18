#pragma once

#include "core/text/vocabulary_files.hpp"

// The subword model with the settings that tokenizer.json gives it. Both throw InputError, naming the setting.
namespace eigenscope::text {

std::optional<std::int32_t> described_unknown_id(const StoredVocabulary& stored);
std::unique_ptr<SubwordModel> make_described_model(const StoredVocabulary& stored);

} // namespace eigenscope::text
