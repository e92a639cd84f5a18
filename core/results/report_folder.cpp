#include "core/results/report_folder.hpp"

#include "core/base/files.hpp"
#include "core/base/random.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <fstream>

namespace eigenscope::results {
namespace {

constexpr std::string_view list_name = ".eigenscope-report.json";

std::string checksum_of(const std::string& content) {
    return fmt::format("{:016x}", derive_seed(content.size(), content));
}

} // namespace

ReportFolder::ReportFolder(std::filesystem::path path) : path_(std::move(path)) {
    try {
        const auto list = nlohmann::json::parse(std::ifstream(path_ / list_name));
        for (const auto& [name, entry] : list.at("files").items()) {
            earlier_[name] = {entry.at("study"), entry.at("checksum")};
        }
    } catch (const nlohmann::json::exception&) {
        // Without a sound list, no file is known to be a report's.
        earlier_.clear();
    }
}

void ReportFolder::write(const std::string& study, const std::filesystem::path& name, const std::string& content) {
    write_file(path_ / name, content);
    written_[name] = {study, checksum_of(content)};
}

std::size_t ReportFolder::remove_stale(const std::set<std::string>& other_studies) {
    namespace fs = std::filesystem;
    std::set<fs::path> folders;
    for (const auto& [name, entry] : written_) {
        if (!entry.study.empty()) {
            folders.insert(fs::path(name).parent_path());
        }
    }
    const fs::path root = fs::weakly_canonical(fs::absolute(path_));
    auto listed = written_;
    std::size_t removed = 0;
    for (const auto& [name, entry] : earlier_) {
        const fs::path file = root / name;
        // The list may come from anyone, so a name that leads out of the folder is passed over.
        const bool inside = fs::path(name).is_relative() && fs::weakly_canonical(file) == file;
        if (written_.contains(name) || !inside || !fs::is_regular_file(file) ||
            checksum_of(read_file(file)) != entry.checksum) {
            continue;
        }
        if (other_studies.contains(entry.study) && !folders.contains(fs::path(name).parent_path())) {
            listed[name] = entry;
            continue;
        }
        removed += fs::remove(file) ? 1 : 0;
        for (auto folder = file.parent_path(); folder != root && fs::is_empty(folder); folder = folder.parent_path()) {
            fs::remove(folder);
        }
    }
    auto files = nlohmann::json::object();
    for (const auto& [name, entry] : listed) {
        files[name] = {{"study", entry.study}, {"checksum", entry.checksum}};
    }
    if (!earlier_.empty() || !listed.empty()) {
        write_file(path_ / list_name, nlohmann::json{{"files", files}}.dump(1) + '\n');
    }
    return removed;
}

} // namespace eigenscope::results
