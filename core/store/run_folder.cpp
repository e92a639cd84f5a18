#include "core/store/run_folder.hpp"

#include "core/base/strings.hpp"
#include "core/store/json.hpp"
#include "core/store/mirror.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>

namespace eigenscope::store {

namespace fs = std::filesystem;

namespace {

constexpr std::array<std::string_view, 7> status_names = {"queued",      "running",  "paused", "stopped",
                                                          "interrupted", "finished", "error"};

/// Long enough for a file server's cached times and for clocks that differ a little.
constexpr auto stale_heartbeat_age = std::chrono::seconds(120);

std::optional<Status> status_named(std::string_view name) {
    const auto found = std::ranges::find(status_names, name);
    return found == status_names.end() ? std::nullopt
                                       : std::optional(static_cast<Status>(found - status_names.begin()));
}

fs::path workspace_of(const fs::path& run_folder) {
    return (fs::absolute(run_folder) / "../..").lexically_normal();
}

bool stays_in_its_folder(std::string_view name) {
    return name != ".." && name.find('/') == std::string_view::npos;
}

/// Empty if there is none. A workspace may come from anyone, so the names that become paths are checked too.
std::string defect_of(const RunRecord& run) {
    if (run.id.empty() || run.method.empty()) {
        return "it lacks its id or method";
    }
    const auto& task = run.configuration.task;
    std::vector names = {run.id, run.configuration.model.hash, task.bias_run, task.train.file,
                         task.predicts.value_or(RowsRef()).file};
    for (const auto& [name, split] : task.splits) {
        names.push_back(split.rows.file);
    }
    for (const auto& [name, probe] : task.probes) {
        names.insert(names.end(), {probe.train.file, probe.eval.rows.file});
    }
    const auto stray = std::ranges::find_if_not(names, stays_in_its_folder);
    return stray == names.end() ? "" : fmt::format("'{}' is not the name of a file in the workspace", *stray);
}

} // namespace

template <>
struct Serializer<Status> {
    static void to_json(Json& json, Status status) { json = std::string(status_name(status)); }
    static void from_json(const Json& json, Status& status) {
        const auto named = status_named(json.get<std::string>());
        if (!named) {
            throw Json::other_error::create(501, "unknown status " + json_text(json), &json);
        }
        status = *named;
    }
};

STORED_FIELDS(ModelRef, name, folder, hash, layers, hidden_size)
STORED_FIELDS(RowsRef, file, hash, count)
STORED_FIELDS(Split, rows, label_names, output_labels, positive, sums_outputs, probe_rows)
STORED_FIELDS(TransferTask, train, eval)
STORED_FIELDS(TaskSettings, name, metric, outputs, keeps_head, data_seed, label_noise, train, splits, probes, predicts,
              bias_run, head_training, direct_probe, failure_threshold, trained_probes)
STORED_FIELDS(ImportSource, folder, steps, top_step, tokenizer)
STORED_FIELDS(RunConfiguration, model, task, method_revision, parameters, training, storage, stored_layers, scratch,
              imported, with)
STORED_FIELDS(ClusterSummary, clusters, least_distance, conflicts)
STORED_FIELDS(TransferScores, tuned, pretrained)
STORED_FIELDS(MixedModel, mix, scores, rankme)
STORED_FIELDS(PenaltyWarning, method, kind, text)
STORED_FIELDS(RunRecord, id, method, seed, status, error, non_finite_step, non_finite_rows, failed, failed_on, scores,
              majority_scores, step, total_steps, training_seconds, training_tokens, notes, configuration, provenance,
              diversity, pretrained_diversity, scores_from_mean, cls_mean_cosine, clusters, retrained_heads, probes,
              trained_probes, interpolation, penalty_weights, warnings, trainable_parameters, load_report)
STORED_FIELDS(Vitals, step, activity, seconds_left, single_class)

namespace {

/// Nothing for one that is missing or damaged, since no result rests on it.
std::optional<Vitals> read_heartbeat(const fs::path& path) {
    try {
        const auto json = Json::parse(std::ifstream(path));
        check_version(json.at("format_version").get<int>(), path);
        return json.get<Vitals>();
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

} // namespace

std::string_view status_name(Status status) {
    return status_names[static_cast<std::size_t>(status)];
}

std::string to_json_text(const RunRecord& run) {
    return json_text(with_version(run), 2) + '\n';
}

std::string to_json_text(const std::vector<RunRecord>& runs) {
    auto list = Json::array();
    for (const auto& run : runs) {
        list.push_back(with_version(run));
    }
    return json_text(list, 2) + '\n';
}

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
    return fs::exists(path_ / "run.json");
}

RunRecord RunFolder::read_stored() const {
    constexpr std::string_view remedy = "Delete the run's folder and run the study again";
    auto run = read_versioned<RunRecord>(path_ / "run.json", remedy);
    if (const auto defect = defect_of(run); !defect.empty()) {
        throw InputError("{} is damaged: {}. {}", (path_ / "run.json").string(), defect, remedy);
    }
    return run;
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
        // The engine may have ended in good order between the two looks.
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
        run.step = read_heartbeat(path_ / "heartbeat.json").value_or(Vitals{.step = run.step}).step;
    }
    return run;
}

void RunFolder::write(const RunRecord& run) const {
    write_file(path_ / "run.json", to_json_text(run));
}

FileLock RunFolder::try_lock() const {
    refuse_mirror(workspace_of(path_));
    return FileLock::try_acquire(path_ / "lock");
}

void RunFolder::beat(const Vitals& heartbeat) const {
    write_file(path_ / "heartbeat.json", json_text(with_version(heartbeat)) + '\n');
}

void RunFolder::request(Status status) const {
    // In place: a starting engine clears the folder of half-written files, and a torn word just reads as no request.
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
