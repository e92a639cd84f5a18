#pragma once

#include "core/data/dataset.hpp"

#include <span>
#include <string_view>
#include <unordered_map>

namespace eigenscope::data {

/// A finite number, with a decimal point or comma and any sign.
std::optional<double> label_number(std::string_view label);

/// A cell's number if the decimal mark is a point, and if it is a comma. The other mark, a space or an apostrophe
/// may part thousands.
struct Readings {
    std::optional<double> by_point;
    std::optional<double> by_comma;
};

Readings readings_of(std::string_view cell);

/// A column with so many different whole numbers may hold scores rather than classes.
constexpr std::size_t fewest_whole_scores = 20;

/// "1" for "+1", and for the "1.0", "1,00" or "1.0e+00" that pandas, spreadsheets and NumPy write. "007" stays.
std::string plain_spelling(std::string_view label);

/// Equal for spellings of one label: it ignores case, spacing and a final full stop, and takes "_" as a space.
std::string label_key(std::string_view label);

/// Whether it is a number that is not whole.
bool is_fraction(std::string_view label);

/// Without repeats and empty ones: by value if all are numbers, and otherwise by their bytes.
std::vector<std::string> ordered_labels(std::vector<std::string> labels);

/// The examples' `ordered_labels`.
std::vector<std::string> label_names(std::span<const Example> examples);

/// What a regression's one output is called.
inline const std::string score_name = "score";
/// A score as one text. It is a float's, so that Parquet's 3.799999952 and a table's 3.8 are one label.
std::string score_text(double score);

/// A set of labels as one text, each once and in the order of their bytes. Empty for none.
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

/// For a single look-up.
std::optional<int> find_label(std::span<const std::string> names, std::string_view label);

/// The first few, for a message.
std::string labels_text(std::span<const std::string> names);

/// Each example's position in `names`, or -1 if it has no label. Throws InputError, naming `source`, for a label that
/// is not among them.
std::vector<int> label_indices(std::span<const Example> examples, std::span<const std::string> names,
                               std::string_view source);

} // namespace eigenscope::data
