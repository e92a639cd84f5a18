#pragma once

#include <string>
#include <string_view>
#include <vector>

// Help for the keys that study_keys.hpp lists, which the form's tooltips and the manual's reference both show. The keys
// of [training], [bias] and the methods, and most of [storage], have theirs in `spec::Parameter`.
namespace eigenscope::study {

/// A table of a study file. `reading` stands for the keys that tasks and further splits share.
enum class KeyTable { top_level, task, reading, further_split, method, imported_run, storage, slurm };

struct KeyHelp {
    std::string name;
    /// What applies if the key is left out, in words or as Markdown code.
    std::string by_default;
    /// Plain text, without a final full stop.
    std::string help;
};

const std::vector<KeyHelp>& described_keys(KeyTable table);

/// Also finds the reading keys of a task or a split. Throws std::logic_error if the key has no help.
const std::string& key_help(KeyTable table, std::string_view key);

} // namespace eigenscope::study
