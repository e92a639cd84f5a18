#include "core/hub/model_hash.hpp"

#include "core/base/files.hpp"
#include "core/hub/adapter.hpp"
#include "core/hub/model.hpp"
#include "core/hub/sha256.hpp"

#include <sys/stat.h>

#include <ctime>
#include <fstream>

namespace eigenscope::hub {
namespace {

/// Returns a string that changes with the file's content, since no program can set a file's ctime. It is empty for a
/// file that is quick to hash, or that changed so recently that another change might get the same time.
std::string lasting_identity(const std::filesystem::path& file) {
    constexpr off_t fewest_bytes = 32 << 20;
    constexpr time_t coarsest_seconds = 2;
    struct stat status{};
    if (::stat(file.c_str(), &status) != 0 || status.st_size < fewest_bytes ||
        std::time(nullptr) - status.st_ctim.tv_sec <= coarsest_seconds) {
        return {};
    }
    return fmt::format("{} {} {} {}.{} {}.{}", status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

/// Caches the hashes of large files, since a gigabyte takes a second and the planner and every worker need the hash.
std::string remembered_sha256(const std::filesystem::path& file, const Progress& progress) {
    const auto identity = lasting_identity(file);
    if (identity.empty()) {
        return sha256_of_file(file, progress);
    }
    // The cache file holds the hash, and a second hash that ties it to the file's identity.
    const auto note = user_cache_folder() / "eigenscope" / "hashes" / sha256(std::filesystem::canonical(file).string());
    std::string hash;
    if (std::string seal; std::ifstream(note) >> hash >> seal && seal == sha256(identity + hash)) {
        return hash;
    }
    hash = sha256_of_file(file, progress);
    try {
        write_file(note, fmt::format("{} {}\n", hash, sha256(identity + hash)));
    } catch (const std::system_error&) { // NOLINT(bugprone-empty-catch): the next caller then hashes it again.
    }
    return hash;
}

} // namespace

std::string model_hash(const std::filesystem::path& folder, const std::vector<std::string>& further_files,
                       const Progress& progress) {
    auto files = weight_files(folder);
    if (!has_adapter(folder) || std::filesystem::exists(folder / "config.json")) {
        files.push_back(folder / "config.json");
    }
    for (const auto& name : further_files) {
        files.push_back(folder / name);
    }
    std::string hashes;
    for (const auto& file : files) {
        hashes += remembered_sha256(file, progress);
    }
    return sha256(hashes).substr(0, 24);
}

std::string sentence_modules_hash(const spec::SentenceModel& model, const spec::ModelConfig& config) {
    if (model.is_plain) {
        return {};
    }
    std::string listing;
    for (const auto& [name, content] : spec::sentence_files(model, config)) {
        listing += name + ' ' + sha256(content) + '\n';
    }
    return sha256(listing);
}

} // namespace eigenscope::hub
