#pragma once

#include "core/data/dataset.hpp"

#include <span>
#include <string_view>
#include <unordered_map>

namespace eigenscope::data {

/// Parses a finite number that may have a sign, and a decimal point or comma.
std::optional<double> label_number(std::string_view label);

/// A cell's value when read with a decimal point, and when read with a decimal comma. The other mark, a space or an
/// apostrophe may separate thousands.
struct Readings {
    std::optional<double> by_point;
    std::optional<double> by_comma;
};

Readings readings_of(std::string_view cell);

/// A column with at least this many distinct whole numbers may hold scores rather than classes.
constexpr std::size_t fewest_whole_scores = 20;

/// Returns "1" for "+1", and for the "1.0", "1,00" or "1.0e+00" that pandas, spreadsheets and NumPy write. "007" is
/// left unchanged.
std::string plain_spelling(std::string_view label);

/// Returns a key that all spellings of a label share. It ignores case, spacing and a final full stop, and treats "_" as
/// a space.
std::string label_key(std::string_view label);

/// Whether the label is a number that is not whole.
bool is_fraction(std::string_view label);

/// Drops duplicate and empty labels, and sorts the rest by value if all are numbers, or otherwise by their bytes.
std::vector<std::string> ordered_labels(std::vector<std::string> labels);

/// Returns the examples' distinct labels, in the order of `ordered_labels`.
std::vector<std::string> label_names(std::span<const Example> examples);

/// Formats a score at float precision, so that Parquet's 3.799999952 and a table's 3.8 are the same label.
std::string score_text(double score);

/// Joins a set of labels into one string, without duplicates and in byte order. The empty set gives an empty string.
std::string set_text(std::vector<std::string> labels);
std::vector<std::string> set_items(std::string_view text);

/// Finds labels among a task's names, exactly or else by `label_key`.
class LabelIndex {
public:
    explicit LabelIndex(std::span<const std::string> names);

    std::optional<int> find(std::string_view label) const;

private:
    std::unordered_map<std::string, int> by_name_;
    std::unordered_map<std::string, int> by_key_;
};

/// Looks up one label. Use a LabelIndex for many.
std::optional<int> find_label(std::span<const std::string> names, std::string_view label);

/// Lists the first few names for a message.
std::string labels_text(std::span<const std::string> names);

/// Each example's position in `names`, or -1 if it has no label. Throws InputError, naming `source`, for a label that
/// is not among them.
std::vector<int> label_indices(std::span<const Example> examples, std::span<const std::string> names,
                               std::string_view source);

} // namespace eigenscope::data
