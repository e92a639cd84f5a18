#pragma once

#include <cstddef>

// Input beyond these is refused before it can exhaust memory. docs/data.md states them.
namespace eigenscope::data {

/// Of a file after unpacking, or of a folder's files together.
constexpr std::size_t max_file_bytes = 2'000'000'000;
constexpr std::size_t max_row_bytes = 1'000'000;
/// A row costs over a hundred bytes of memory, however few the file gives it.
constexpr std::size_t max_rows = 10'000'000;
/// Of the columns that are kept although nobody asked for them.
constexpr std::size_t max_side_cells = 10'000'000;
constexpr std::size_t max_columns = 1000;
constexpr std::size_t max_classes = 10'000;
/// Rows times labels of a multi-label file, which is held as a table of that size.
constexpr std::size_t max_label_cells = 200'000'000;
constexpr std::size_t max_json_depth = 64;
/// Archives within archives.
constexpr std::size_t max_archive_depth = 3;
constexpr std::size_t max_archive_entries = 1'000'000;

/// Throws InputError for more than `max_rows`.
void refuse_beyond_row_limit(std::size_t rows);

} // namespace eigenscope::data
