#include "core/store/run_folder.hpp"

#include "core/base/strings.hpp"
#include "core/store/json.hpp"
#include "core/store/mirror.hpp"
#include "core/store/run_json.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>

namespace eigenscope::store {

namespace fs = std::filesystem;

namespace {

/// Long enough for a file server's cached times and for clocks that differ a little.
constexpr auto stale_heartbeat_age = std::chrono::seconds(120);

fs::path workspace_of(const fs::path& run_folder) {
    return (fs::absolute(run_folder) / "../..").lexically_normal();
}

} // namespace

STORED_FIELDS(EngineProgress, step, activity, seconds_left, single_class)

namespace {

/// Returns nothing if the heartbeat is missing or damaged, since no result depends on it.
std::optional<EngineProgress> read_heartbeat(const fs::path& path) {
    try {
        const auto json = Json::parse(std::ifstream(path));
        check_version(json.at("format_version").get<int>(), path);
        return json.get<EngineProgress>();
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

} // namespace

std::string host_name() {
    std::array<char, 256> name{};
    ::gethostname(name.data(), name.size() - 1);
    return name.data();
}

fs::path RunFolder::snapshot_path(int step) const {
    return path_ / "snapshots" / fmt::format("{}.h5", step);
}

std::vector<int> RunFolder::snapshot_steps() const {
    std::vector<int> steps;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(path_ / "snapshots", missing)) {
        if (const auto step = parse_integer(entry.path().stem().string()); step && entry.path().extension() == ".h5") {
            steps.push_back(static_cast<int>(*step));
        }
    }
    std::ranges::sort(steps);
    return steps;
}

bool RunFolder::exists() const {
    return fs::exists(record_path());
}

RunRecord RunFolder::read_stored() const {
    return run_from_json(read_versioned<Json>(record_path(), run_remedy), record_path());
}

bool RunFolder::has_live_engine(const RunRecord& run) const {
    std::error_code missing;
    const auto beaten = fs::last_write_time(path_ / "heartbeat.json", missing);
    // A copy has no live locks, and is judged as of when it was made.
    if (const auto mirror = read_mirror(workspace_of(path_))) {
        return !missing && mirror->time() - std::chrono::file_clock::to_sys(beaten) < stale_heartbeat_age;
    }
    if (FileLock::is_held(path_ / "lock")) {
        return true;
    }
    // Another host's lock may not show here.
    const auto host = run.provenance.find("host");
    if (host == run.provenance.end() || host->second == host_name()) {
        return false;
    }
    return !missing && fs::file_time_type::clock::now() - beaten < stale_heartbeat_age;
}

RunRecord RunFolder::read() const {
    auto run = read_stored();
    if (run.status != Status::running) {
        return run;
    }
    const bool live = has_live_engine(run);
    if (!live) {
        // The engine may have ended normally between the first read and the check for a live engine.
        run = read_stored();
        if (run.status != Status::running) {
            return run;
        }
        run.status = Status::interrupted;
    }
    if (const auto heartbeat = read_heartbeat(path_ / "heartbeat.json")) {
        run.step = heartbeat->step;
        if (live) {
            run.activity = heartbeat->activity;
            run.seconds_left = heartbeat->seconds_left;
            run.single_class = heartbeat->single_class;
        }
    }
    return run;
}

RunRecord RunFolder::read(const FileLock& /*lock*/) const {
    auto run = read_stored();
    if (run.status == Status::running) {
        run.status = Status::interrupted;
        run.step = read_heartbeat(path_ / "heartbeat.json").value_or(EngineProgress{.step = run.step}).step;
    }
    return run;
}

void RunFolder::write(const RunRecord& run) const {
    write_file(record_path(), to_json_text(run));
}

FileLock RunFolder::try_lock() const {
    refuse_mirror(workspace_of(path_));
    return FileLock::try_acquire(path_ / "lock");
}

void RunFolder::beat(const EngineProgress& heartbeat) const {
    write_file(path_ / "heartbeat.json", json_text(with_version(heartbeat)) + '\n');
}

void RunFolder::request(Status status) const {
    // Written in place, since a starting engine deletes temporary files. A partly written word reads as no request.
    FileHandle(path_ / "request", O_WRONLY | O_CREAT | O_TRUNC).write(status_name(status));
}

std::optional<Status> RunFolder::pending_request() const {
    std::string name;
    std::ifstream(path_ / "request") >> name;
    return status_named(name);
}

void RunFolder::clear_request() const {
    fs::remove(path_ / "request");
}

} // namespace eigenscope::store
