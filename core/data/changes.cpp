#include "core/data/changes.hpp"

#include "core/hub/sha256.hpp"

#include <fmt/ranges.h>

#include <optional>

namespace eigenscope::data {

namespace fs = std::filesystem;

namespace {

std::string hash_of_listing(const fs::path& folder) {
    std::map<std::string, std::uintmax_t> sizes;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) {
            sizes[entry.path().lexically_relative(folder)] = entry.file_size();
        }
    }
    return hub::sha256(fmt::format("{}", sizes));
}

std::optional<std::string> hash_of_source(fs::path path) {
    try {
        if (fs::is_directory(path)) {
            return hash_of_listing(path);
        }
        while (!fs::exists(path) && path.has_relative_path()) {
            path = path.parent_path();
        }
        return fs::is_regular_file(path) ? std::optional(hub::sha256_of_file(path)) : std::nullopt;
    } catch (const std::runtime_error&) {
        // The code that reads the file's rows will report why it cannot be read.
        return std::nullopt;
    }
}

} // namespace

FileHashes hash_files(const std::vector<std::string>& paths) {
    FileHashes hashes;
    for (const auto& path : paths) {
        if (const auto hash = hashes.contains(path) ? std::nullopt : hash_of_source(path)) {
            hashes[path] = *hash;
        }
    }
    return hashes;
}

std::vector<std::string> changed_files(const FileHashes& earlier) {
    std::vector<std::string> changed;
    for (const auto& [path, hash] : earlier) {
        if (hash_of_source(path).value_or(hash) != hash) {
            changed.push_back(path);
        }
    }
    return changed;
}

void note_changed_files(const FileHashes& at_launch, const Progress& progress) {
    for (const auto& path : changed_files(at_launch)) {
        progress.note(fmt::format("{} has changed since the study was launched. Its runs keep the rows that they were "
                                  "launched with; run the study again to train on the new ones",
                                  path));
    }
}

} // namespace eigenscope::data
