#include "core/data/formats/npy.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/data/formats/decoding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>

namespace eigenscope::data {
namespace {

std::uint64_t unsigned_of(std::string_view bytes, bool big_endian) {
    std::uint64_t value = 0;
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? index : bytes.size() - 1 - index]);
    }
    return value;
}

double half_precision(std::uint64_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double size = std::ldexp(exponent > 0 ? fraction + 1024 : fraction, std::max(exponent, 1) - 25);
    if (exponent == 31) {
        size = fraction > 0 ? std::numeric_limits<double>::quiet_NaN() : std::numeric_limits<double>::infinity();
    }
    return bits >> 15 != 0 ? -size : size;
}

double npy_number(std::string_view bytes, const NpyHeader& type) {
    const std::uint64_t bits = unsigned_of(bytes, type.big_endian);
    if (type.kind == 'i') {
        const int unused = 64 - 8 * type.item_bytes;
        return static_cast<std::int64_t>(bits << unused) >> unused;
    }
    if (type.kind != 'f') {
        return bits;
    }
    if (type.item_bytes == 2) {
        return half_precision(bits);
    }
    return type.item_bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

/// What follows "'key':" in the header, which is a Python dictionary.
std::string_view header_field(std::string_view header, std::string_view key) {
    const std::size_t colon = header.find(':', header.find(key));
    if (colon == std::string_view::npos) {
        throw InputError("it is damaged: its header lacks '{}'", key);
    }
    return trimmed(header.substr(colon + 1));
}

std::vector<std::size_t> npy_shape(std::string_view field) {
    const std::size_t end = field.find(')');
    if (!field.starts_with('(') || end == std::string_view::npos) {
        throw InputError("it is damaged: its shape is not a tuple");
    }
    std::vector<std::size_t> shape;
    for (const std::string& part : split(field.substr(1, end - 1), ',')) {
        if (const auto length = parse_integer(trimmed(part)); length >= 0) {
            shape.push_back(*length);
        } else if (!trimmed(part).empty()) {
            throw InputError("it is damaged: its shape is not a tuple");
        }
    }
    return shape;
}

bool holds_numbers(const NpyHeader& header) {
    const auto size = header.item_bytes;
    const bool whole = header.kind == 'i' || header.kind == 'u' || header.kind == 'b';
    return std::has_single_bit(size) && size <= 8 && (whole || (header.kind == 'f' && size > 1));
}

/// Checks the size of the data of an array with one or two axes against its shape.
void check_data_size(std::size_t bytes, const NpyHeader& header) {
    const auto rows = header.shape.front();
    const auto columns = header.shape.size() > 1 ? header.shape[1] : 1;
    if (rows == 0 || columns == 0) {
        throw InputError("it holds no values");
    }
    if (bytes / header.item_bytes / columns < rows || rows * columns * header.item_bytes != bytes) {
        throw InputError("it is damaged: {} bytes of data do not make a {} × {} array", bytes, rows, columns);
    }
}

/// A matrix of zeros for the array in a file of that size.
Matrix matrix_for(const NpyHeader& header, std::size_t file_bytes) {
    if (!holds_numbers(header)) {
        throw InputError("it does not hold plain numbers; save it as array.astype('float32')");
    }
    if (header.shape.empty() || header.shape.size() > 2) {
        throw InputError("it has {}, but a matrix with one row for each example is needed; pool or reshape it",
                         counted(header.shape.size(), "axis", "axes"));
    }
    check_data_size(file_bytes - header.data_start, header);
    return {header.shape[0], header.shape.size() > 1 ? header.shape[1] : 1};
}

/// `data` holds the array's items from the one at `first` on.
void copy_items(std::string_view data, std::size_t first, const NpyHeader& header, Matrix& matrix) {
    if (header.kind == 'f' && header.item_bytes == sizeof(float) && !header.by_column &&
        header.big_endian == (std::endian::native == std::endian::big)) {
        std::memcpy(&matrix.values[first], data.data(), data.size());
        return;
    }
    for (std::size_t index = first; !data.empty(); ++index, data.remove_prefix(header.item_bytes)) {
        const std::size_t place = header.by_column ? index % matrix.rows * matrix.columns + index / matrix.rows : index;
        const double value = npy_number(data.substr(0, header.item_bytes), header);
        if (std::isfinite(value) && std::abs(value) > std::numeric_limits<float>::max()) {
            throw InputError("{} in row {} is too large for float32; rescale the array", value, place / matrix.columns);
        }
        matrix.values[place] = value;
    }
}

std::string item_text(std::string_view item, const NpyHeader& header) {
    if (header.kind == 'U' || header.kind == 'S') {
        // Texts are padded with zeros.
        const std::size_t unit = header.kind == 'U' ? 4 : 1;
        const auto size = (item.find_last_not_of('\0') + unit) / unit * unit;
        const char* encoding = header.kind == 'S' ? "UTF-8" : header.big_endian ? "UTF-32BE" : "UTF-32LE";
        return size == 0 ? "" : decode_text(std::string(item.substr(0, size)), encoding);
    }
    const double number = npy_number(item, header);
    if (header.kind != 'f' && std::abs(number) >= 0x1p53) {
        throw InputError("its number {} is too large for a label; number the classes from 0", number);
    }
    return std::isnan(number) ? "" : fmt::format("{}", number);
}

} // namespace

NpyHeader parse_npy_header(std::string_view bytes) {
    if (bytes.size() < 12 || !bytes.starts_with(npy_magic) || bytes[6] < 1 || bytes[6] > 3) {
        throw InputError("it is not a .npy file; numpy.save writes one");
    }
    const std::size_t start = bytes[6] == 1 ? 10 : 12;
    const std::string_view text = bytes.substr(start, unsigned_of(bytes.substr(8, start - 8), false));
    NpyHeader header{.by_column = header_field(text, "fortran_order").starts_with("True"),
                     .shape = npy_shape(header_field(text, "shape")),
                     .data_start = start + text.size()};
    // The type is a string such as '<f4'. A structured type is an unquoted list, and leaves `kind` unset.
    const auto type = header_field(text, "descr");
    if (const auto end = type.find_first_of("'\"") == 0 ? type.find(type[0], 1) : 0; end > 2 && end < 12) {
        header.big_endian = type[1] == '>';
        header.kind = type[2];
        const auto count = std::max<std::int64_t>(parse_integer(type.substr(3, end - 3)).value_or(0), 0);
        header.item_bytes = count * (header.kind == 'U' ? 4 : 1);
    }
    return header;
}

Matrix parse_npy(std::string_view bytes) {
    const auto header = parse_npy_header(bytes);
    Matrix matrix = matrix_for(header, bytes.size());
    copy_items(bytes.substr(header.data_start), 0, header, matrix);
    return matrix;
}

std::optional<Matrix> read_npy_file(const std::filesystem::path& path) {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(path, absent)) {
        return std::nullopt;
    }
    std::ifstream file(path, std::ios::binary);
    std::string part(1 << 20, '\0');
    const auto read_part = [&] {
        return std::string_view(part.data(), file.read(part.data(), std::ssize(part)).gcount());
    };
    const std::string_view start = read_part();
    if (!start.starts_with(npy_magic)) {
        return std::nullopt;
    }
    const auto header = parse_npy_header(start);
    Matrix matrix = matrix_for(header, std::filesystem::file_size(path));
    file.clear();
    file.seekg(static_cast<std::streamoff>(header.data_start));
    for (std::size_t item = 0; item < matrix.values.size(); item += part.size() / header.item_bytes) {
        const std::string_view data = read_part();
        if (data.size() != std::min(part.size(), (matrix.values.size() - item) * header.item_bytes)) {
            throw InputError("it could not be read to its end, or changed meanwhile");
        }
        copy_items(data, item, header, matrix);
    }
    return matrix;
}

std::vector<std::string> parse_npy_texts(std::string_view bytes) {
    const auto header = parse_npy_header(bytes);
    if (!holds_numbers(header) && !((header.kind == 'U' || header.kind == 'S') && header.item_bytes > 0)) {
        throw InputError("it holds Python objects or records, which are never read; save it as array.astype(str)");
    }
    if (header.shape.empty() || header.shape.size() > 2 || (header.shape.size() == 2 && header.shape[1] != 1)) {
        throw InputError("it is not a vector, so it may be one-hot or multi-label. Eigenscope takes one label "
                         "a row; save one-hot rows as array.argmax(1)");
    }
    const auto data = bytes.substr(header.data_start);
    check_data_size(data.size(), header);
    std::vector<std::string> texts(header.shape[0]);
    for (std::size_t row = 0; row < texts.size(); ++row) {
        texts[row] = item_text(data.substr(row * header.item_bytes, header.item_bytes), header);
    }
    return texts;
}

} // namespace eigenscope::data
