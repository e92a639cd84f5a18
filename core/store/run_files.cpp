#include "core/base/error.hpp"
#include "core/store/evaluated_rows.hpp"
#include "core/store/events.hpp"
#include "core/store/run_folder.hpp"

#include <algorithm>

// Which files a finished run must have.
namespace eigenscope::store {
namespace {

std::uint64_t size_or_zero(const std::filesystem::path& path) {
    std::error_code missing;
    const auto size = std::filesystem::file_size(path, missing);
    return missing ? 0 : size;
}

} // namespace

std::map<std::string, std::uint64_t> RunFolder::list_files() const {
    std::vector paths = {events_path()};
    for (const int step : recorded_snapshot_steps(events_path())) {
        paths.push_back(snapshot_path(step));
    }
    if (std::filesystem::exists(predictions_path())) {
        paths.push_back(predictions_path());
    }
    std::ranges::copy(evaluated_rows_files(*this), std::back_inserter(paths));
    std::map<std::string, std::uint64_t> files;
    for (const auto& path : paths) {
        files[path.lexically_relative(path_)] = size_or_zero(path);
    }
    return files;
}

std::vector<std::string> RunFolder::damage(const RunRecord& run) const {
    // Embedding files that the user opened are stored as runs too, but have no "finished" time and no files to check.
    if (run.status != Status::finished || !run.provenance.contains("finished")) {
        return {};
    }
    std::vector<std::string> found;
    auto files = run.files;
    if (files.empty()) {
        // Without a list of files, the events tell which snapshots there were. They must include the last step's.
        try {
            files = list_files();
        } catch (const InputError& error) {
            return {error.what()};
        }
        const std::string last = snapshot_path(run.total_steps).lexically_relative(path_);
        if (files.try_emplace(last, size_or_zero(path_ / last)).second && size_or_zero(events_path()) > 0) {
            found.emplace_back("events.jsonl ends before the last step");
        }
    }
    for (const auto& [name, bytes] : files) {
        if (const auto size = size_or_zero(path_ / name); size == 0) {
            found.push_back(name + (std::filesystem::exists(path_ / name) ? " is empty" : " is missing"));
        } else if (size != bytes) {
            found.push_back(fmt::format("{} has {} bytes where it had {}", name, size, bytes));
        }
    }
    return found;
}

} // namespace eigenscope::store
