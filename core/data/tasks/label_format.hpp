#pragma once

#include "core/data/reader.hpp"

#include <functional>
#include <memory>

namespace eigenscope::data {

class LabelCandidates;
class LabelReader;
class Table;

/// How a kind of task finds and reads its labels. Each kind has its own file in this folder.
struct LabelFormat {
    /// Returns the likeliest label columns, for a file whose label column was not named.
    std::function<std::vector<std::size_t>(LabelCandidates&)> candidates;
    /// The table and the options must outlive the reader.
    std::function<std::unique_ptr<LabelReader>(const Table&, std::size_t column, const ReadOptions&)> reader;
    /// Returns the names that one row's label is made of. A number has none.
    std::function<std::vector<std::string>(const std::string& label)> names_in;
    /// Returns the values that the training file shows to be real labels, so that the task's other files do not take
    /// them for markers of a missing label.
    std::function<std::vector<std::string>(const Dataset& train)> real_labels;
};

/// An empty name means the default kind. Throws InputError for an unknown one.
const LabelFormat& label_format(std::string_view kind);

} // namespace eigenscope::data
