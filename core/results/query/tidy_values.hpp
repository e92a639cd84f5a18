#pragma once

#include "core/results/query/query.hpp"

// Every recorded value, one a row. docs/commands.md describes the columns.
namespace eigenscope::results {

/// The columns that say what a value is of. "value" and "n" follow them.
inline constexpr std::array value_keys{"study", "run",   "model", "task",    "method", "seed",
                                       "step",  "split", "layer", "pooling", "name"};

struct ValueFilter {
    /// By column, the values to keep; none for all. A run may be named by the start of its id, the last step by "last"
    /// and the top layer by "top". Measures that are worked out from vectors come only when they are named.
    std::map<std::string, std::vector<std::string>> kept;
    /// Only the runs that tables rest on, without the settings that were not chosen.
    bool reported = false;
};

/// Gives `write` the CSV in parts. At the end it throws InputError for damaged runs, or for a filter's value that no
/// row has.
void write_values(const Source& source, const ValueFilter& filter, const std::function<void(std::string_view)>& write,
                  const Progress& progress);

/// All values of the selected study, into a file. Damage is thrown once what can be read has been written.
void export_values(const Source& source, const std::filesystem::path& file, const Progress& progress);

} // namespace eigenscope::results
