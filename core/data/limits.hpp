#pragma once

#include <cstddef>

// Input beyond these limits is refused before it can exhaust memory. docs/reference/data.md states them.
namespace eigenscope::data {

/// The limit on a file's size after unpacking, or on the total size of a folder's files.
constexpr std::size_t max_file_bytes = 2'000'000'000;
constexpr std::size_t max_row_bytes = 1'000'000;
/// A row costs over a hundred bytes of memory, however short it is in the file.
constexpr std::size_t max_rows = 10'000'000;
/// The limit on cells in the extra columns that are kept without being asked for.
constexpr std::size_t max_side_cells = 10'000'000;
constexpr std::size_t max_columns = 1000;
constexpr std::size_t max_classes = 10'000;
/// The limit on rows × labels in a multi-label file, whose labels are held as a dense table.
constexpr std::size_t max_label_cells = 200'000'000;
/// The limit on a retrieval task's documents, whose vectors are all held in memory.
constexpr std::size_t max_documents = 1'000'000;
constexpr std::size_t max_json_depth = 64;
/// The limit on how deeply archives may be nested.
constexpr std::size_t max_archive_depth = 3;
constexpr std::size_t max_archive_entries = 1'000'000;

/// Throws InputError for more than `max_rows`.
void refuse_beyond_row_limit(std::size_t rows);

} // namespace eigenscope::data
