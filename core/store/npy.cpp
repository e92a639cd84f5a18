#include "core/store/npy.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/strings.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

namespace eigenscope::store {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyType {
    char kind;
    std::size_t bytes;
    bool big_endian;
};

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

double npy_number(std::string_view bytes, const NpyType& type) {
    const std::uint64_t bits = unsigned_of(bytes, type.big_endian);
    if (type.kind == 'i') {
        const int unused = 64 - 8 * type.bytes;
        return static_cast<std::int64_t>(bits << unused) >> unused;
    }
    if (type.kind != 'f') {
        return bits;
    }
    if (type.bytes == 2) {
        return half_precision(bits);
    }
    return type.bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

/// What follows "'key':" in the header, which is a Python dictionary.
std::string_view header_field(std::string_view header, std::string_view key, const std::string& source) {
    const std::size_t colon = header.find(':', header.find(key));
    if (colon == std::string_view::npos) {
        throw InputError("{} is damaged: its header lacks '{}'", source, key);
    }
    return trimmed(header.substr(colon + 1));
}

NpyType npy_type(std::string_view header, const std::string& source) {
    const std::string_view field = header_field(header, "descr", source);
    const std::vector<std::string> known{"f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1"};
    if (field.size() < 5 || field[4] != field[0] || std::ranges::count(known, field.substr(2, 2)) == 0) {
        throw InputError("{} does not hold plain numbers; save it as array.astype('float32')", source);
    }
    return {.kind = field[2], .bytes = static_cast<std::size_t>(field[3] - '0'), .big_endian = field[1] == '>'};
}

std::vector<std::size_t> npy_shape(std::string_view header, const std::string& source) {
    const std::string_view field = header_field(header, "shape", source);
    const std::size_t end = field.find(')');
    if (!field.starts_with('(') || end == std::string_view::npos) {
        throw InputError("{} is damaged: its shape is no tuple", source);
    }
    std::vector<std::size_t> shape;
    for (const std::string& part : split(field.substr(1, end - 1), ',')) {
        if (trimmed(part).empty()) {
            continue;
        }
        const auto length = parse_integer(trimmed(part));
        if (!length || *length < 1) {
            throw InputError("{} holds no values, or its shape is damaged", source);
        }
        shape.push_back(*length);
    }
    if (shape.empty() || shape.size() > 2) {
        throw InputError("{} has {}, but a matrix with one row for each example is needed; pool or reshape it", source,
                         counted(shape.size(), "axis", "axes"));
    }
    shape.resize(2, 1);
    return shape;
}

std::vector<std::string> npy_labels(const Matrix& numbers, const std::string& source) {
    std::vector<std::string> labels;
    for (const float number : numbers.values) {
        // Beyond 2²⁴, float32 would merge neighbouring labels.
        if (numbers.columns != 1 || number != std::round(number) || std::abs(number) >= 1 << 24) {
            throw InputError("{} is not a vector of small whole numbers, so it cannot be labels", source);
        }
        labels.push_back(number == -1 ? "" : std::to_string(static_cast<int>(number)));
    }
    return labels;
}

std::vector<std::string> line_labels(std::string_view text) {
    std::vector<std::string> labels = split(text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0)), '\n');
    for (std::string& label : labels) {
        label = std::string(trimmed(label));
    }
    return labels;
}

} // namespace

Matrix parse_npy(std::string_view bytes, const std::string& source) {
    if (bytes.size() < 12 || !bytes.starts_with(npy_magic) || bytes[6] < 1 || bytes[6] > 3) {
        throw InputError("{} is not a .npy file; numpy.save writes one", source);
    }
    const std::size_t header_start = bytes[6] == 1 ? 10 : 12;
    const std::string_view header = bytes.substr(header_start, unsigned_of(bytes.substr(8, header_start - 8), false));
    const std::string_view data = bytes.substr(header_start + header.size());
    const NpyType type = npy_type(header, source);
    const std::vector<std::size_t> shape = npy_shape(header, source);
    const bool by_column = header_field(header, "fortran_order", source).starts_with("True");
    if (data.size() / type.bytes / shape[1] < shape[0] || shape[0] * shape[1] * type.bytes != data.size()) {
        throw InputError("{} is damaged: {} bytes of data do not make a {} × {} array", source, data.size(), shape[0],
                         shape[1]);
    }

    Matrix matrix(shape[0], shape[1]);
    for (std::size_t row = 0; row < matrix.rows; ++row) {
        for (std::size_t column = 0; column < matrix.columns; ++column) {
            const std::size_t index = by_column ? column * matrix.rows + row : row * matrix.columns + column;
            const double value = npy_number(data.substr(index * type.bytes, type.bytes), type);
            if (std::isfinite(value) && std::abs(value) > std::numeric_limits<float>::max()) {
                throw InputError("{}: {} in row {} is too large for float32; rescale the array", source, value, row);
            }
            matrix.row(row)[column] = value;
        }
    }
    return matrix;
}

EmbeddingSet read_embeddings(const std::filesystem::path& path, const std::string& group) {
    if (ascii_lower(path.extension().string()) != ".npy") {
        return read_embedding_set(path, group);
    }
    if (!group.empty()) {
        throw InputError("{} is a single matrix, so it has no split '{}'", path.string(), group);
    }
    EmbeddingSet set{.cls = parse_npy(read_file(path), path.string())};
    set.label.assign(set.cls.rows, -1);
    set.row.resize(set.cls.rows);
    std::iota(set.row.begin(), set.row.end(), 0);
    return set;
}

void read_labels(const std::filesystem::path& path, EmbeddingSet& set) {
    const std::string bytes = read_file(path);
    std::vector<std::string> labels =
        bytes.starts_with(npy_magic) ? npy_labels(parse_npy(bytes, path.string()), path.string()) : line_labels(bytes);
    // An empty line is a row without a label, but only as far as there are rows.
    while (labels.size() > set.label.size() && labels.back().empty()) {
        labels.pop_back();
    }
    if (labels.size() != set.label.size()) {
        throw InputError("{} has {}, but the embeddings have {}", path.string(), counted(labels.size(), "label"),
                         counted(set.label.size(), "row"));
    }
    set.label_names = labels;
    std::erase(set.label_names, "");
    std::ranges::sort(set.label_names);
    set.label_names.erase(std::ranges::unique(set.label_names).begin(), set.label_names.end());
    std::ranges::transform(labels, set.label.begin(), [&](const std::string& label) {
        return label.empty() ? -1 : std::ranges::lower_bound(set.label_names, label) - set.label_names.begin();
    });
    // They are indices into the names that were just replaced.
    set.prediction.clear();
}

} // namespace eigenscope::store
