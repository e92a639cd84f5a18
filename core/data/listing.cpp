#include "core/data/listing.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace eigenscope::data {

namespace {

using Paths = std::vector<std::string>;

/// Whether the path is hidden, or is a metadata file that a file manager or an archiver left behind.
bool is_system_file(const std::string& path) {
    return std::ranges::any_of(split(path, '/'), [](const auto& part) {
        return part.starts_with('.') || part == "__MACOSX" || part == "Thumbs.db" || part == "desktop.ini";
    });
}

bool is_documentation(std::string_view name) {
    const auto stem = ascii_lower(name.substr(0, name.find('.')));
    return stem == "readme" || stem == "license" || stem == "licence";
}

bool is_table_name(std::string_view name) {
    constexpr std::array extensions = {".tsv", ".csv", ".json", ".jsonl", ".parquet", ".gz", ".zip"};
    return std::ranges::any_of(extensions, [lower = ascii_lower(name)](auto end) { return lower.ends_with(end); });
}

bool is_split_folder(std::string_view name) {
    return name == "train" || name == "test" || name == "dev" || name == "validation";
}

/// Lists the first few files for a message. A folder of documents is listed instead of its files.
std::string choices_text(const Paths& paths) {
    constexpr std::size_t max_shown = 12;
    std::set<std::string> choices;
    for (const auto& path : paths) {
        auto parts = split(path, '/');
        if (parts.size() > 2 && !is_table_name(path)) {
            parts.resize(parts.size() - 2);
        }
        choices.insert(join(parts, "/"));
    }
    const Paths shown(choices.begin(), std::next(choices.begin(), std::min(choices.size(), max_shown)));
    return join(shown) + (choices.size() > max_shown ? ", …" : "");
}

/// The file or folder whose path is `wanted`, or else ends with it.
std::string find_wanted(const Paths& paths, std::string_view wanted) {
    // An array of an .npz goes by its name without the extension.
    if (const auto array = fmt::format("{}.npy", wanted); std::ranges::binary_search(paths, array)) {
        return array;
    }
    const auto needle = fmt::format("/{}/", wanted);
    std::set<std::string> matches;
    for (const auto& path : paths) {
        if (const auto start = ("/" + path + "/").find(needle); start != std::string::npos) {
            matches.insert(path.substr(0, start + wanted.size()));
        }
    }
    if (matches.contains(std::string(wanted))) {
        return std::string(wanted);
    }
    if (matches.empty()) {
        throw InputError("the archive holds no {}. It holds: {}", wanted, choices_text(paths));
    }
    if (matches.size() > 1) {
        throw InputError("the archive holds more than one {}: {}", wanted,
                         choices_text({matches.begin(), matches.end()}));
    }
    return *matches.begin();
}

/// Returns an empty selection unless the files are documents in two or more folders. `root` is the length of the prefix
/// that their paths share.
Selection select_classes(const Paths& paths, std::size_t root) {
    Selection selection;
    std::size_t loose = 0;
    std::size_t unsupervised = 0;
    for (const auto& path : paths) {
        const auto parts = split(path.substr(root), '/');
        if (parts.size() == 1) {
            ++loose;
        } else if (parts.size() > 2 || is_table_name(path) || is_split_folder(parts[0])) {
            return {};
        } else if (parts[0] == "unsup") {
            ++unsupervised;
        } else {
            selection.paths.push_back(path);
            selection.classes.push_back(parts[0]);
        }
    }
    if (selection.classes.empty() || selection.classes.front() == selection.classes.back()) {
        return {};
    }
    if (loose > 0) {
        selection.notes.push_back(fmt::format("Left out {} outside the classes' folders.", counted(loose, "file")));
    }
    if (unsupervised > 0) {
        selection.notes.push_back(
            fmt::format("Left out {} in 'unsup', IMDB's name for unlabelled.", counted(unsupervised, "file")));
    }
    return selection;
}

} // namespace

Selection select_data(Paths paths, std::string_view wanted) {
    const bool had_hidden = std::erase_if(paths, is_system_file) > 0;
    std::ranges::sort(paths);
    if (!wanted.empty()) {
        const auto found = find_wanted(paths, wanted);
        if (std::ranges::binary_search(paths, found)) {
            return {.paths = {found}};
        }
        std::erase_if(paths, [&](const auto& path) { return !path.starts_with(found + "/"); });
    }
    if (paths.empty()) {
        throw InputError("it holds no files{}",
                         had_hidden ? " but hidden ones, with a part of their path that starts with a dot" : "");
    }

    const auto shared = std::ranges::mismatch(paths.front(), paths.back()).in1 - paths.front().begin();
    const auto root = paths.front().substr(0, shared).rfind('/') + 1;
    if (paths.size() > 1) {
        std::erase_if(paths, [&](const auto& path) {
            return is_documentation(path.substr(root)) && path.find('/', root) == std::string::npos;
        });
    }
    if (paths.size() == 1) {
        return {.paths = paths, .notes = {fmt::format("Read {}, the only data that it holds.", paths[0])}};
    }
    auto selection = select_classes(paths, root);
    if (selection.paths.empty()) {
        throw InputError("it is neither one table nor a folder per class. Add one of these to the path: {}",
                         choices_text(paths));
    }
    return selection;
}

} // namespace eigenscope::data
