#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace eigenscope::text {

struct ExportedTokenizer {
    /// Maps each file's name to its content.
    std::map<std::string, std::string> files;
    /// Notes on what `transformers` will not do automatically.
    std::vector<std::string> notes;
};

/// Returns files from which `transformers` gives the same ids as a Tokenizer of this folder. Their tokenizer.json holds
/// every step, and they name no class that would replace those steps. `max_length` is written as `model_max_length`,
/// unless it is 0.
ExportedTokenizer export_tokenizer(const std::filesystem::path& folder, bool follow_settings, int max_length);

} // namespace eigenscope::text
