#pragma once

#include "core/base/matrix.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// Reads NumPy arrays in either byte order and either axis order. Errors are InputErrors that do not name the file.
// Pickled objects are never read.
namespace eigenscope::data {

constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
    /// NumPy's letter: f, i, u and b for numbers, U and S for text, O for objects.
    char kind = 0;
    std::size_t item_bytes = 0;
    bool big_endian = false;
    bool by_column = false;
    std::vector<std::size_t> shape;
    std::size_t data_start = 0;
};

/// Needs only the start of the file.
NpyHeader parse_npy_header(std::string_view bytes);

/// Reads floats, integers or booleans, rounded to float32. A vector becomes one column.
Matrix parse_npy(std::string_view bytes);
/// Does the same to a file in parts, so that its bytes are never held beside the matrix. Returns nothing unless the
/// path is a regular file in this format.
std::optional<Matrix> read_npy_file(const std::filesystem::path& path);

/// Reads a vector of numbers or strings, and returns each element as text.
std::vector<std::string> parse_npy_texts(std::string_view bytes);

} // namespace eigenscope::data
