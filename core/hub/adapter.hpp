#pragma once

#include <filesystem>
#include <optional>
#include <string>

// A `peft` adapter is joined with its base model in a folder of the user's cache, which links to the files of both.
// That folder's config.json describes the adapter's head, and holds the adapter's settings under `peft_adapter`. All
// other code reads the folder like that of any model.
namespace eigenscope::hub {

inline constexpr auto adapter_config_name = "adapter_config.json";

bool has_adapter(const std::filesystem::path& folder);

/// Returns the local folder that holds the adapter's base model: the adapter's own folder, the folder that it names, or
/// a nearby folder of that name.
std::optional<std::filesystem::path> local_base(const std::filesystem::path& adapter);
/// The base model as "id" or "id@revision". Throws InputError if the adapter names no hub id.
std::string base_on_hub(const std::filesystem::path& adapter);

/// Links the files that the adapter and the base model have so far, and returns the joined folder. Throws InputError,
/// naming the key, for a setting that is not implemented.
std::filesystem::path join_adapter(const std::filesystem::path& adapter, const std::filesystem::path& base);

/// The folder to load a Trainer's checkpoint from, which for an adapter is joined with `base`.
std::filesystem::path loadable_checkpoint(const std::filesystem::path& checkpoint, const std::filesystem::path& base);

} // namespace eigenscope::hub
