#pragma once

#include "core/hub/settings.hpp"

#include <array>
#include <vector>

namespace eigenscope::hub {

/// Where sentence-transformers keeps its own settings for the tokeniser.
constexpr std::array sentence_settings_names = {"sentence_bert_config.json", "sentence_roberta_config.json",
                                                "sentence_distilbert_config.json"};

/// Each includes those before it.
enum class Need { config, tokenizer, weights };

struct ResolvedModel {
    /// Absolute, and with the encoder's config.json. For a hub id, it lies in the cache.
    std::filesystem::path folder;
    /// The hub's commit; empty for a folder of the user's.
    std::string revision;
};

/// Whether `model` has the form "name" or "owner/name", with an optional "@revision".
bool is_hub_id(std::string_view model);

/// A folder that exists is used as it is. For a hub id, fetches the needed files that the cache lacks, safetensors
/// before `.bin`. "id@<commit>" needs no request once cached, and the cache also serves when the hub cannot be reached.
/// Throws InputError for a model that does not exist or cannot be had.
ResolvedModel resolve_model(const std::string& model, Need need, const Progress& progress = {},
                            const Settings& settings = settings_from_environment());

/// The files that hold a folder's weights, sorted: safetensors before `.bin`, and shards without their index. Throws
/// InputError if there are none or a shard is missing.
std::vector<std::filesystem::path> weight_files(const std::filesystem::path& folder);

} // namespace eigenscope::hub
