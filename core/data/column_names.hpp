#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The names that data sets give their columns, as `name_key` writes them.
namespace eigenscope::data {

/// Equal for "Gold Label", "gold_label" and "goldLabel".
std::string name_key(std::string_view name);

using NameList = std::vector<std::string_view>;

/// The names of two texts that belong together.
const std::vector<std::array<std::string_view, 2>>& known_pairs();

/// In tiers: a name of an earlier tier wins over one of a later.
const std::vector<NameList>& known_text_names();
const std::vector<NameList>& known_label_names();

/// Whether it is any of the above.
bool is_known_name(std::string_view name);

/// "id", "idx", "pairID", "qid1".
bool is_identifier_name(std::string_view name);

/// "split", "fold": a column that says which part of a data set each row is in.
bool is_split_column_name(std::string_view name);
/// "train", "dev": a value of such a column.
bool is_split_name(std::string_view value);

} // namespace eigenscope::data
