#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>

namespace eigenscope::hub {

/// Throws InputError, naming the file, if it does not hold a JSON object.
nlohmann::ordered_json read_json_object(const std::filesystem::path& file);

/// Reads an adapter_config.json. Throws InputError, naming the key, for a setting that is not known to be implemented.
nlohmann::ordered_json read_adapter_settings(const std::filesystem::path& file);

/// Returns the settings that change results and cannot be inferred from the tensors. They do not depend on the
/// adapter's location.
nlohmann::ordered_json settings_in_effect(const nlohmann::ordered_json& settings);

} // namespace eigenscope::hub
