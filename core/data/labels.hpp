#pragma once

#include "core/data/dataset.hpp"

#include <span>
#include <string_view>

namespace eigenscope::data {

/// Equal for spellings of one label: it ignores case, spacing and a final full stop, takes "_" as a space, and "1.0" as
/// "1".
std::string label_key(std::string_view label);

/// Whether it is a number that is not whole, with a decimal point or comma.
bool is_fraction(std::string_view label);

/// Gives all spellings of a label its commonest one, and notes each change and any class of one row.
void unify_labels(std::span<Example> examples, std::vector<std::string>& notes);

/// The distinct labels, sorted by their bytes.
std::vector<std::string> label_names(std::span<const Example> examples);

/// The position in `names` of the label, matched exactly or else by `label_key`.
std::optional<int> find_label(std::span<const std::string> names, std::string_view label);

/// Each example's position in `names`, or -1 if it has no label. Throws InputError, naming `source`, for a label that
/// is not among them.
std::vector<int> label_indices(std::span<const Example> examples, std::span<const std::string> names,
                               std::string_view source);

} // namespace eigenscope::data
