#include "core/store/outputs.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/base/strings.hpp"
#include "core/store/workspace.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>
#include <set>

namespace eigenscope::store {

namespace fs = std::filesystem;

namespace {

std::string listed_checksum(const std::string& content) {
    return fmt::format("{:016x}", derive_seed(content.size(), content));
}

bool is_in_workspace(const fs::path& path) {
    static const std::set<fs::path> stored = {"runs",       "data",       "models", "studies",     "workspace.json",
                                              "names.json", "notes.json", "slurm",  "mirror.json", "ssh"};
    return stored.contains(path.filename()) && Workspace::exists(path.parent_path());
}

/// Returns why `file` must not be replaced, or an empty string if it may be.
std::string why_kept(const fs::path& file, const Inputs& inputs) {
    std::error_code unreadable;
    if (!fs::exists(file, unreadable)) {
        return {};
    }
    for (const auto& input : inputs) {
        for (auto part = input; part.has_relative_path(); part = part.parent_path()) {
            if (fs::equivalent(part, file, unreadable)) {
                return "is read to make this output";
            }
        }
    }
    // The file itself may be a link, as those of a downloaded model are.
    const auto place = fs::canonical(fs::absolute(file).parent_path()) / file.filename();
    for (auto part = place; part.has_relative_path(); part = part.parent_path()) {
        if (is_in_workspace(part)) {
            return "belongs to the workspace " + part.parent_path().string();
        }
        if (std::ranges::any_of(inputs, [&](const auto& input) { return fs::equivalent(input, part, unreadable); })) {
            return fmt::format("lies in {}, which is read to make this output", part.string());
        }
    }
    return {};
}

} // namespace

void guard_output(const fs::path& file, const Inputs& inputs) {
    if (std::error_code unreadable; fs::is_directory(file, unreadable)) {
        throw InputError("{} is a folder; name a file to write", file.string());
    }
    if (const auto reason = why_kept(file, inputs); !reason.empty()) {
        throw InputError("{} {}, so it is not replaced; write to another place", file.string(), reason);
    }
}

OutputFolder::OutputFolder(fs::path path, const std::string& kind, Inputs inputs)
    : path_(std::move(path)), list_path_(path_ / fmt::format(".eigenscope-{}.json", kind)), inputs_(std::move(inputs)) {
    try {
        const auto list = nlohmann::json::parse(std::ifstream(list_path_));
        for (const auto& [name, entry] : list.at("files").items()) {
            listed_[name] = {entry.at("study"), entry.at("checksum"), entry.value("earlier_checksum", "")};
        }
    } catch (const nlohmann::json::exception&) {
        // Without a valid list, no file is known to have been written by Eigenscope.
        listed_.clear();
    }
}

void OutputFolder::add(const std::string& study, const fs::path& name, std::string content) {
    added_[name] = {study, std::move(content)};
}

bool OutputFolder::is_unedited(const std::string& name) const {
    if (!listed_.contains(name) || !fs::is_regular_file(path_ / name)) {
        return false;
    }
    const auto checksum = listed_checksum(read_file(path_ / name));
    return checksum == listed_.at(name).checksum || checksum == listed_.at(name).earlier_checksum;
}

std::vector<std::string> OutputFolder::taken() const {
    std::vector<std::string> names;
    for (const auto& [name, added] : added_) {
        const auto file = path_ / name;
        guard_output(file, inputs_);
        if (fs::exists(file) && !is_unedited(name) &&
            (fs::file_size(file) != added.content.size() || read_file(file) != added.content)) {
            names.push_back(name);
        }
    }
    return names;
}

std::string OutputFolder::taken_text(const std::vector<std::string>& names) const {
    constexpr std::ptrdiff_t most_named = 8;
    const auto named = std::min(most_named, std::ssize(names));
    return fmt::format("{} has {} that Eigenscope did not write, or that {} been edited since: {}{}", path_.string(),
                       counted(names.size(), "file"), names.size() == 1 ? "has" : "have",
                       join({names.begin(), names.begin() + named}), named < std::ssize(names) ? " and others" : "");
}

bool OutputFolder::remove_stale(const std::string& name) const {
    const fs::path root = fs::weakly_canonical(fs::absolute(path_));
    const fs::path file = root / name;
    // The list may come from anyone, so a name that leads out of the folder is ignored.
    const bool inside = fs::path(name).is_relative() && fs::weakly_canonical(file) == file;
    if (!inside || !is_unedited(name) || !why_kept(file, inputs_).empty()) {
        return false;
    }
    fs::remove(file);
    for (auto folder = file.parent_path(); folder != root && fs::is_empty(folder); folder = folder.parent_path()) {
        fs::remove(folder);
    }
    return true;
}

void OutputFolder::write_list(const std::map<std::string, Entry>& entries) const {
    auto files = nlohmann::json::object();
    for (const auto& [name, entry] : entries) {
        files[name] = {{"study", entry.study}, {"checksum", entry.checksum}};
        if (!entry.earlier_checksum.empty()) {
            files[name]["earlier_checksum"] = entry.earlier_checksum;
        }
    }
    write_file(list_path_, nlohmann::json{{"files", files}}.dump(1) + '\n');
}

OutputFolder::Outcome OutputFolder::write(const std::function<bool(const std::string&)>& is_other) {
    Outcome outcome{.kept = taken()};
    std::set<fs::path> folders;
    std::map<std::string, Entry> entries;
    auto meanwhile = listed_;
    for (const auto& [name, added] : added_) {
        if (!added.study.empty()) {
            folders.insert(fs::path(name).parent_path());
        }
        if (!std::ranges::binary_search(outcome.kept, name)) {
            meanwhile[name] = entries[name] = {added.study, listed_checksum(added.content)};
            meanwhile[name].earlier_checksum = fs::exists(path_ / name) ? listed_checksum(read_file(path_ / name)) : "";
        }
    }
    write_list(meanwhile);
    for (const auto& [name, entry] : entries) {
        write_file(path_ / name, added_.at(name).content);
    }
    outcome.written = entries.size();
    for (const auto& [name, entry] : listed_) {
        if (added_.contains(name) || (is_other(entry.study) && !folders.contains(fs::path(name).parent_path()))) {
            entries.try_emplace(name, entry);
        } else {
            outcome.removed += remove_stale(name) ? 1 : 0;
        }
    }
    write_list(entries);
    listed_ = std::move(entries);
    return outcome;
}

} // namespace eigenscope::store
