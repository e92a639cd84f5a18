#pragma once

#include "core/hub/settings.hpp"

#include <array>
#include <vector>

namespace eigenscope::hub {

/// The files in which sentence-transformers keeps its own tokeniser settings.
constexpr std::array sentence_settings_names = {"sentence_bert_config.json", "sentence_roberta_config.json",
                                                "sentence_distilbert_config.json"};

constexpr std::array tokenizer_settings_names = {"tokenizer_config.json", "special_tokens_map.json",
                                                 "added_tokens.json"};
/// Each list is in order of preference.
constexpr std::array vocabulary_names = {"tokenizer.json", "vocab.txt", "spm.model", "vocab.json"};
constexpr std::array weight_names = {"model.safetensors", "model.safetensors.index.json", "pytorch_model.bin",
                                     "pytorch_model.bin.index.json"};
constexpr std::array adapter_weight_names = {"adapter_model.safetensors", "adapter_model.bin"};

/// The files to fetch. Each level includes the levels before it.
enum class Need { config, tokenizer, weights };

struct ResolvedModel {
    /// The absolute path of the folder with the encoder's config.json. For a hub id or a `peft` adapter, it is in a
    /// cache.
    std::filesystem::path folder;
    /// The commit on the hub; empty for a local folder.
    std::string revision;
    /// For an adapter: the user's folders that hold it and its base model.
    std::vector<std::filesystem::path> joined;
};

/// Whether `model` has the form "name" or "owner/name", with an optional "@revision".
bool is_hub_id(std::string_view model);

/// A folder that exists is used as it is. For a hub id, the needed files that the cache lacks are fetched, preferring
/// safetensors to `.bin`. "id@<commit>" needs no request once cached, and the cache also serves when the hub cannot be
/// reached. Throws InputError for a model that does not exist or cannot be fetched.
ResolvedModel resolve_model(const std::string& model, Need need, const Progress& progress = {},
                            const Settings& settings = settings_from_environment());

/// Returns the sorted files that hold a folder's weights, preferring safetensors to `.bin`, and listing shards without
/// their index. A joined adapter's weights come last. A folder with only an adapter gives its weights and its config.
/// Throws InputError if there are no weights or a shard is missing.
std::vector<std::filesystem::path> weight_files(const std::filesystem::path& folder);

} // namespace eigenscope::hub
