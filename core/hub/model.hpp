#pragma once

#include "core/hub/settings.hpp"

#include <vector>

namespace eigenscope::hub {

/// Each includes those before it.
enum class Need { config, tokenizer, weights };

struct ResolvedModel {
    /// Absolute. For a hub id, the snapshot in the cache.
    std::filesystem::path folder;
    /// The hub's commit; empty for a folder of the user's.
    std::string revision;
};

/// Whether `model` has the form "name" or "owner/name", with an optional "@revision".
bool is_hub_id(std::string_view model);

/// A folder that exists is returned as it is. For a hub id, fetches the needed files that the cache lacks, safetensors
/// before `.bin`. "id@<commit>" needs no request once cached, and the cache also serves when the hub cannot be reached.
/// Throws InputError for a model that does not exist or cannot be had.
ResolvedModel resolve_model(const std::string& model, Need need, const Progress& progress = {},
                            const Settings& settings = settings_from_environment());

/// The files that hold a folder's weights, sorted: safetensors before `.bin`, and shards without their index. Throws
/// InputError if there are none or a shard is missing.
std::vector<std::filesystem::path> weight_files(const std::filesystem::path& folder);

} // namespace eigenscope::hub
