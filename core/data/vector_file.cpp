#include "core/data/vector_file.hpp"

#include "core/base/audience.hpp"
#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/formats/archive.hpp"
#include "core/data/formats/decoding.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/formats/npy.hpp"
#include "core/data/table.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

namespace eigenscope::data {

namespace fs = std::filesystem;

namespace {

using Cells = std::vector<std::string_view>;

/// Reads lines of numbers that are separated by tabs, semicolons, commas or spaces.
class NumberLines {
public:
    explicit NumberLines(std::string_view text) : rest_(text) {}

    /// Returns false at the end. Skips blank lines and NumPy's comments.
    bool next(Cells& cells) {
        cells.clear();
        while (!rest_.empty() && cells.empty()) {
            auto line = rest_.substr(0, rest_.find('\n'));
            rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
            ++line_;
            line = line.substr(0, line.find_last_not_of(" \t\r,;") + 1);
            if (!line.empty() && !is_comment(line)) {
                divide(line, cells);
            }
        }
        return !cells.empty();
    }

    static std::optional<double> number(std::string_view cell) {
        cell.remove_prefix(cell.starts_with('+') ? 1 : 0);
        if (cell.find(',') == std::string_view::npos) {
            return parse_number(cell);
        }
        return parse_number(join(split(cell, ','), "."));
    }

    std::size_t line() const { return line_; }

private:
    /// A spreadsheet's errors, such as #DIV/0! and #N/A, start as a comment does.
    static bool is_comment(std::string_view line) {
        const auto word = line.substr(0, line.find_first_of("\t;, "));
        return word.starts_with('#') && !word.ends_with('!') && !word.ends_with('?') && word != "#N/A";
    }

    void divide(std::string_view line, Cells& cells) {
        for (const char candidate : {'\t', ';', ',', ' '}) {
            delimiter_ = delimiter_ == '\0' && line.find(candidate) != std::string_view::npos ? candidate : delimiter_;
        }
        for (std::size_t start = 0; start <= line.size();) {
            const auto end = std::min(line.find(delimiter_, start), line.size());
            auto cell = trimmed(line.substr(start, end - start));
            cell = cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"') ? cell.substr(1, cell.size() - 2)
                                                                                   : cell;
            if (!cell.empty() || delimiter_ != ' ') {
                cells.push_back(cell);
            }
            start = end + 1;
        }
    }

    std::string_view rest_;
    char delimiter_ = '\0';
    std::size_t line_ = 0;
};

/// Whether the first line holds column names, or the "0,1,2" that pandas writes for unnamed columns.
bool is_header(const Cells& first, const NumberLines& lines) {
    const std::size_t start = first[0].empty() ? 1 : 0;
    bool numbering = first.size() > start + 1;
    for (auto column = start; column < first.size(); ++column) {
        numbering = numbering && first[column] == std::to_string(column - start);
    }
    auto ahead = lines;
    Cells second;
    const bool above_fractions =
        ahead.next(second) && !std::ranges::all_of(second, [](auto cell) { return parse_integer(cell).has_value(); });
    return (numbering && above_fractions) ||
           std::ranges::none_of(first, [&](auto cell) { return NumberLines::number(cell).has_value(); });
}

VectorFile parse_number_lines(std::string bytes) {
    VectorFile file;
    const auto encoding = choose_encoding(bytes, {}, file.notes);
    const auto text = decode_text(std::move(bytes), encoding);
    NumberLines lines(text);
    Cells cells;
    bool more = lines.next(cells);
    std::size_t first_column = 0;
    if (more && is_header(cells, lines)) {
        for (const auto name : cells) {
            if (is_known_name(name)) {
                throw InputError("its column {} is not a dimension; keep the vectors alone in this file, and give "
                                 "labels with --labels",
                                 excerpt(name));
            }
        }
        first_column = cells[0].empty() || is_identifier_name(cells[0]) ? 1 : 0;
        file.notes.push_back(fmt::format("Left out the header{}.", first_column > 0 ? " and the index column" : ""));
        more = lines.next(cells);
    }
    auto& matrix = file.vectors;
    for (const auto width = cells.size(); more; more = lines.next(cells), ++matrix.rows) {
        if (cells.size() != width) {
            throw InputError("line {} has {} where the first row has {}", lines.line(), counted(cells.size(), "cell"),
                             width);
        }
        matrix.columns = width - first_column;
        for (auto column = first_column; column < width; ++column) {
            const auto number = NumberLines::number(cells[column]);
            if (!number) {
                throw InputError("line {} has {} in column {}, which is not a number. Embeddings are HDF5, .npy, "
                                 ".npz, or a line of numbers for each row",
                                 lines.line(), excerpt(cells[column]), column + 1);
            }
            if (std::isfinite(*number) && std::abs(*number) > std::numeric_limits<float>::max()) {
                throw InputError("{} on line {} is too large for float32; rescale the vectors", *number, lines.line());
            }
            matrix.values.push_back(static_cast<float>(*number));
        }
    }
    if (matrix.empty()) {
        throw InputError("it holds no values");
    }
    return file;
}

bool is_matrix(const NpyHeader& header) {
    return header.shape.size() >= 2 && header.shape[1] > 1;
}

bool is_label_name(const std::string& name) {
    const auto key = name_key(name);
    const auto has_key = [&](const NameList& tier) { return std::ranges::count(tier, key) > 0; };
    return key == "y" || key == "targets" || std::ranges::any_of(std::span(known_label_names()).first(3), has_key);
}

VectorFile parse_npz(const fs::path& path, std::string_view bytes, const std::vector<std::string>& members,
                     const std::string& wanted) {
    const auto contents = read_archive(bytes, members);
    std::vector<std::string> names;
    std::vector<std::size_t> matrices;
    std::vector<std::size_t> vectors;
    for (std::size_t index = 0; index < members.size(); ++index) {
        if (!contents[index].starts_with(npy_magic)) {
            throw InputError("it is an archive, but not of NumPy's arrays; save a tensor with numpy.save");
        }
        const auto& name = names.emplace_back(fs::path(members[index]).replace_extension());
        const auto header = parse_npy_header(contents[index]);
        if (wanted.empty() ? is_matrix(header) || members.size() == 1 : wanted == name || wanted == members[index]) {
            matrices.push_back(index);
        } else if (header.shape.size() == 1 && is_label_name(name)) {
            vectors.push_back(index);
        }
    }
    if (matrices.size() != 1) {
        const auto example = names.empty() ? "NAME" : names[matrices.empty() ? 0 : matrices[0]];
        throw InputError("it holds the arrays {}; add the one with the embeddings to the path, as in {}", join(names),
                         (path / example).string());
    }
    VectorFile file{.vectors = parse_npy(contents[matrices[0]])};
    if (members.size() > 1 && wanted.empty()) {
        file.notes.push_back(fmt::format("Took the array '{}' as the embeddings.", names[matrices[0]]));
    }
    if (vectors.size() == 1 && parse_npy_header(contents[vectors[0]]).shape[0] == file.vectors.rows) {
        file.labels = path / members[vectors[0]];
    }
    return file;
}

} // namespace

VectorFile read_vector_file(const fs::path& path) {
    return naming_the_file(path, [&] {
        const auto [file, member] = divide_path(path);
        add_source(file);
        if (auto matrix = member.empty() ? read_npy_file(file) : std::nullopt) {
            return VectorFile{.vectors = std::move(*matrix)};
        }
        auto bytes = read_file(file);
        if (archive_kind(bytes)) {
            const auto members = list_archive(bytes);
            if (members != std::vector<std::string>{""}) {
                return parse_npz(file, bytes, members, member);
            }
            bytes = std::move(read_archive(bytes, members).front());
        }
        if (!member.empty()) {
            throw InputError("there is no such file, as the path leads through a file that is not an .npz");
        }
        const bool is_npy = bytes.starts_with(npy_magic) || ascii_lower(file.extension().string()) == ".npy";
        return is_npy ? VectorFile{.vectors = parse_npy(bytes)} : parse_number_lines(std::move(bytes));
    });
}

bool starts_with_vectors(const fs::path& path) {
    std::string start(1 << 18, '\0');
    start.resize(std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
    try {
        if (start.starts_with(npy_magic)) {
            return is_matrix(parse_npy_header(start));
        }
        if (archive_kind(start)) {
            return start.substr(0, 300).find(".npy") != std::string::npos;
        }
        start.resize(start.size() < 1 << 18 ? start.size() : start.rfind('\n') + 1);
        const auto sample = parse_number_lines(start).vectors;
        // Vectors have fractions, whereas ids and numbered labels are whole numbers.
        return sample.columns > 1 &&
               std::ranges::any_of(sample.values, [](float value) { return value != std::trunc(value); });
    } catch (const InputError&) {
        return false;
    }
}

} // namespace eigenscope::data
