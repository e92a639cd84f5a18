#pragma once

#include <string_view>

// The settings that a reader's advice can name.
namespace eigenscope::data {

struct Setting {
    std::string_view flag;
    /// The setting as it is written in a study file.
    std::string_view key;
};

namespace settings {

inline constexpr Setting text{"--text", R"(text = "...")"};
inline constexpr Setting texts{"--text, twice for pairs", R"(text = "...", or a list of two for pairs)"};
inline constexpr Setting label{"--label", R"(label = "...")"};
inline constexpr Setting label_columns{"--label-column, once for each", "label_columns = [...]"};
inline constexpr Setting missing_label{"--missing-label", "missing_label ="};
inline constexpr Setting keep_label{"--keep-label", "keep_label ="};
inline constexpr Setting whole_labels{"--whole-labels", "whole_labels = true"};
inline constexpr Setting decimal_point{"--decimal point", R"(decimal = "point")"};
inline constexpr Setting decimal_comma{"--decimal comma", R"(decimal = "comma")"};
inline constexpr Setting named_label{"--label", "label ="};
inline constexpr Setting skip_bad_rows{"--skip-bad-rows (skip_bad_rows in a study)", "skip_bad_rows = true"};
inline constexpr Setting encoding{"--encoding", R"(encoding = "...")"};
inline constexpr Setting sheet{"--sheet", R"(sheet = "...")"};
inline constexpr Setting header{"--header yes", "header = true"};
inline constexpr Setting no_header{"--header no", "header = false"};
inline constexpr Setting csv_quotes{"--quotes csv", "quoted = true"};
inline constexpr Setting plain_quotes{"--quotes plain", "quoted = false"};

} // namespace settings
} // namespace eigenscope::data
