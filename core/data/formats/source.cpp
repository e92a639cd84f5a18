// Opens a file, a folder or an archive as a table.
#include "core/base/audience.hpp"
#include "core/base/strings.hpp"
#include "core/data/catalogue.hpp"
#include "core/data/formats/archive.hpp"
#include "core/data/formats/decoding.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/formats/workbook.hpp"
#include "core/data/limits.hpp"
#include "core/data/listing.hpp"
#include "core/data/table.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

namespace eigenscope::data {

namespace fs = std::filesystem;

namespace {

class ClassFolderTable final : public Table {
public:
    ClassFolderTable(Selection selection, std::vector<std::string> documents, const ReadOptions& options)
        : selection_(std::move(selection)), documents_(std::move(documents)), problems_(documents_.size()) {
        format = "folder per class";
        column_names = {"text", "label", "file"};
        most_rows = documents_.size();
        // One short document says too little about its encoding, so those that are not Unicode are judged together.
        const auto is_unicode = [](const std::string& bytes) {
            return is_utf8(bytes) || bytes.find('\0') != std::string::npos;
        };
        std::string others;
        for (const auto& document : documents_) {
            others += is_unicode(document) ? "" : document + '\n';
        }
        const auto other_encoding = choose_encoding(others, options, notes);
        for (std::size_t index = 0; index < documents_.size(); ++index) {
            auto& document = documents_[index];
            if (document.size() > max_row_bytes) {
                problems_[index] = fmt::format("is longer than the limit of {}", bytes_text(max_row_bytes));
                continue;
            }
            try {
                std::vector<std::string> unused;
                const auto encoding =
                    is_unicode(document) ? choose_encoding(document, options, unused) : other_encoding;
                document = decode_text(std::move(document), encoding, options);
                // The final line end that editors add is not part of the text.
                document.resize(document.size() - (document.ends_with('\n') ? 1 : 0));
            } catch (const InputError& error) {
                problems_[index] = fmt::format("cannot be read ({}); mend it", error.what());
            }
        }
    }

    void scan(const RowVisitor& visit) override {
        for (std::size_t index = 0; index < documents_.size(); ++index) {
            if (!visit({.position = index + 1,
                        .cells = {documents_[index], selection_.classes[index], selection_.paths[index]},
                        .problem = problems_[index]})) {
                return;
            }
        }
    }

    std::string place_of(const Row& row) const override { return selection_.paths[row.position - 1]; }

private:
    Selection selection_;
    std::vector<std::string> documents_;
    std::vector<std::string> problems_;
};

/// Also reads a pipe, whose size is not known ahead.
std::string read_within(const fs::path& path, std::size_t allowance) {
    const auto fail_beyond_allowance = [&](std::size_t size) {
        if (size > allowance) {
            throw InputError("it is larger than the limit of {}; use a part of it", bytes_text(max_file_bytes));
        }
    };
    // The catalogue's downloads are public, wherever they are cached.
    if (!path.string().starts_with((data_cache_folder() / "").string())) {
        add_source(path);
    }
    std::string content;
    if (fs::is_regular_file(path)) {
        fail_beyond_allowance(fs::file_size(path));
        content.reserve(fs::file_size(path));
    }
    std::ifstream file(path, std::ios::binary);
    std::array<char, 1 << 14> buffer{};
    while (file.read(buffer.data(), buffer.size()).gcount() > 0) {
        fail_beyond_allowance(content.size() + file.gcount());
        content.append(buffer.data(), file.gcount());
    }
    if (!file.eof()) {
        throw fs::filesystem_error("read", path, std::error_code(errno, std::generic_category()));
    }
    return content;
}

std::unique_ptr<Table> open_bytes(std::string bytes, const std::string& member, const ReadOptions& options,
                                  std::size_t depth);

std::unique_ptr<Table> open_selection(const Selection& selection, std::vector<std::string> contents,
                                      const std::string& member, const ReadOptions& options, std::size_t depth) {
    auto table = selection.classes.empty()
                     ? open_bytes(std::move(contents.front()), member, options, depth)
                     : std::make_unique<ClassFolderTable>(selection, std::move(contents), options);
    table->notes.insert(table->notes.begin(), selection.notes.begin(), selection.notes.end());
    return table;
}

std::unique_ptr<Table> open_bytes(std::string bytes, const std::string& member, const ReadOptions& options,
                                  std::size_t depth) {
    const auto kind = archive_kind(bytes);
    if (!kind) {
        if (!member.empty()) {
            throw InputError("there is no such file, as the path leads through a file that is not an archive");
        }
        return parse_table(std::move(bytes), options);
    }
    if (depth == max_archive_depth) {
        throw InputError("it nests archives deeper than the limit of {}; unpack it", max_archive_depth);
    }
    const auto paths = list_archive(bytes);
    if (std::ranges::count(paths, "xl/workbook.xml") > 0) {
        return make_workbook_table(*open_xlsx(bytes, paths), options);
    }
    if (std::ranges::count(paths, "content.xml") + std::ranges::count(paths, "xl/workbook.bin") > 0) {
        throw InputError("it is an .ods or .xlsb workbook; save it as .xlsx, or the sheet as CSV");
    }
    const bool only_compressed = paths.size() == 1 && paths[0].empty();
    const auto selection = only_compressed ? Selection{.paths = paths} : select_data(paths, member);
    auto contents = read_archive(std::exchange(bytes, {}), selection.paths);
    auto table = open_selection(selection, std::move(contents), only_compressed ? member : "", options, depth + 1);
    table->format +=
        fmt::format(" in {}{}", only_compressed || *kind == "zip" || *kind == "tar" ? "" : "tar in ", *kind);
    return table;
}

std::unique_ptr<Table> open_folder(const fs::path& folder, const ReadOptions& options) {
    // This depth reaches "train/class/file", so that an error can list the choices.
    constexpr int max_folder_depth = 2;
    std::vector<std::string> paths;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink), end;
         entry != end; ++entry) {
        if (entry.depth() == max_folder_depth) {
            entry.disable_recursion_pending();
        }
        if (!entry->is_directory() || entry.depth() == max_folder_depth) {
            paths.push_back(entry->path().lexically_relative(folder).string());
        }
        if (paths.size() > max_archive_entries) {
            throw InputError("it holds more files than the limit of {}", max_archive_entries);
        }
    }
    const auto selection = select_data(std::move(paths), "");
    std::vector<std::string> contents;
    std::size_t allowance = max_file_bytes;
    for (const auto& path : selection.paths) {
        contents.push_back(read_within(folder / path, allowance));
        allowance -= contents.back().size();
    }
    return open_selection(selection, std::move(contents), "", options, 0);
}

} // namespace

std::pair<fs::path, std::string> divide_path(const fs::path& path) {
    auto file = path;
    while (file.has_relative_path() && !fs::exists(file)) {
        file = file.parent_path();
    }
    if (file.empty() || fs::is_directory(file)) {
        throw InputError("there is no such file or folder");
    }
    auto member = file == path ? "" : path.lexically_relative(file).string();
    member.resize(member.find_last_not_of('/') + 1);
    return {file, member};
}

std::unique_ptr<Table> open_table(const fs::path& path, const ReadOptions& options) {
    try {
        if (fs::is_directory(path)) {
            return open_folder(path, options);
        }
        const auto [file, member] = divide_path(path);
        return open_bytes(read_within(file, max_file_bytes), member, options, 0);
    } catch (const fs::filesystem_error& error) {
        throw InputError("cannot read {}: {}", error.path1() == path ? "it" : error.path1().string(),
                         error.code().message());
    }
}

std::unique_ptr<Table> open_table_start(const fs::path& path, const ReadOptions& options) {
    constexpr std::size_t start_size = 4'000'000;
    std::error_code absent;
    if (!fs::is_regular_file(path, absent) || fs::file_size(path, absent) <= start_size) {
        return nullptr;
    }
    add_source(path);
    std::string start(start_size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(start.data(), start_size) || archive_kind(start)) {
        return nullptr;
    }
    start.resize(start.rfind('\n') + 1);
    return parse_table(std::move(start), options);
}

} // namespace eigenscope::data
