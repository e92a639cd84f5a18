#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace eigenscope::text {

struct ExportedTokenizer {
    /// By name, their content.
    std::map<std::string, std::string> files;
    /// What `transformers` will not do by itself.
    std::vector<std::string> notes;
};

/// Files from which `transformers` gives the ids that a Tokenizer of this folder does. Their tokenizer.json holds every
/// step, and no class is named that would put its own in their place. `max_length` becomes the model's; 0 keeps it.
ExportedTokenizer export_tokenizer(const std::filesystem::path& folder, bool follow_settings, int max_length);

} // namespace eigenscope::text
