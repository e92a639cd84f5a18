#pragma once

#include "core/results/query/query.hpp"

// Every recorded value as CSV, with one value in each row. docs/reference/commands.md describes the columns.
namespace eigenscope::results {

/// The columns that say what a value is of. "value" and "n" follow them.
inline constexpr std::array value_keys{"study", "run",   "model", "task",    "method", "seed",
                                       "step",  "split", "layer", "pooling", "name"};

struct ValueFilter {
    /// The values to keep in each column, where an empty list keeps all. A run may be named by the start of its id, the
    /// last step by "last" and the top layer by "top". Measures that must be computed from vectors are included only if
    /// named.
    std::map<std::string, std::vector<std::string>> kept;
    /// Keeps only the runs that the tables use, and so leaves out the settings that were not chosen.
    bool reported = false;
};

/// Gives `write` the CSV in parts. At the end it throws InputError for damaged runs, or for a filter's value that no
/// row has.
void write_values(const Source& source, const ValueFilter& filter, const std::function<void(std::string_view)>& write,
                  const Progress& progress);

/// Writes all values of the selected study to a file. If runs are damaged, it writes what it can and then throws.
void export_values(const Source& source, const std::filesystem::path& file, const Progress& progress);

} // namespace eigenscope::results
