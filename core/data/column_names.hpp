#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The column names that data sets commonly use, normalised by `name_key`.
namespace eigenscope::data {

/// Normalises a column name, so that "Gold Label", "gold_label" and "goldLabel" give the same key.
std::string name_key(std::string_view name);

using NameList = std::vector<std::string_view>;

/// Common names of the two text columns of a pair.
const std::vector<std::array<std::string_view, 2>>& known_pairs();

/// Common names in tiers. A name in an earlier tier takes priority over a name in a later one.
const std::vector<NameList>& known_text_names();
const std::vector<NameList>& known_label_names();

/// Whether the name is a known name of a text, pair or label column.
bool is_known_name(std::string_view name);

/// Whether the name is that of an id column, such as "id", "idx", "pairID" or "qid1".
bool is_identifier_name(std::string_view name);

/// Whether the name is that of a column that assigns rows to splits, such as "split" or "fold".
bool is_split_column_name(std::string_view name);
/// Whether the value names a split, as "train" and "dev" do.
bool is_split_name(std::string_view value);

} // namespace eigenscope::data
