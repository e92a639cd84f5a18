#pragma once

#include <filesystem>
#include <optional>
#include <string>

// A `peft` adapter is joined with its base model in a folder of the user's cache, which links to the files of both. Its
// config.json has the adapter's head, and its settings under `peft_adapter`. All other code reads it as any model's.
namespace eigenscope::hub {

inline constexpr auto adapter_config_name = "adapter_config.json";

bool has_adapter(const std::filesystem::path& folder);

/// The folder on this machine that holds the adapter's base model: its own, the one that it names, or one of that name
/// near it.
std::optional<std::filesystem::path> local_base(const std::filesystem::path& adapter);
/// The base model as "id" or "id@revision". Throws InputError if the adapter names no hub id.
std::string base_on_hub(const std::filesystem::path& adapter);

/// Links the files that both have so far. Throws InputError, naming the key, for a setting that is not implemented.
std::filesystem::path join_adapter(const std::filesystem::path& adapter, const std::filesystem::path& base);

/// The folder to load a Trainer's checkpoint from, which for an adapter is joined with `base`.
std::filesystem::path loadable_checkpoint(const std::filesystem::path& checkpoint, const std::filesystem::path& base);

} // namespace eigenscope::hub
