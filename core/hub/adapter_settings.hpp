#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>

namespace eigenscope::hub {

/// Throws InputError, naming the file, if it holds anything else.
nlohmann::ordered_json read_json_object(const std::filesystem::path& file);

/// An adapter_config.json. Throws InputError, naming the key, for one that is set and is not known to be implemented.
nlohmann::ordered_json read_adapter_settings(const std::filesystem::path& file);

/// Those that change a result and cannot be told from the tensors. They do not depend on where the adapter lies.
nlohmann::ordered_json settings_in_effect(const nlohmann::ordered_json& settings);

} // namespace eigenscope::hub
