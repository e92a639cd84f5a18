#include "core/store/checksum.hpp"
#include "core/store/run_json.hpp"
#include "core/store/workspace.hpp"

#include <fstream>

// One file with every finished run's run.json, which spares a file server thousands of requests.
namespace eigenscope::store {
namespace {

/// Fewer runs than this are read as quickly from their own files.
constexpr std::size_t least_indexed_runs = 100;

/// By run, the `change_stamp` of its run.json, the content as MessagePack, and the checksum of that content.
using Index = std::map<std::string, std::tuple<std::int64_t, nlohmann::json::binary_t, std::uint32_t>>;

Index read_index(const std::filesystem::path& path) {
    try {
        return nlohmann::json::from_msgpack(std::ifstream(path, std::ios::binary)).get<Index>();
    } catch (const std::exception&) {
        return {};
    }
}

void write_index(const std::filesystem::path& path, const Index& index) {
    std::string bytes;
    nlohmann::json::to_msgpack(index, bytes);
    try {
        write_file(path, bytes);
    } catch (const std::system_error&) {
        // A workspace that cannot be written to is only slower to open.
        return;
    }
}

/// Returns nothing unless the run has finished and its record is valid. Adds the record to `current`, taking it from
/// `known` if it has not changed.
std::optional<RunRecord> read_indexed(const RunFolder& folder, Index& known, Index& current, bool& changed) {
    const std::string id = folder.path().filename();
    const auto stamp = change_stamp(folder.record_path());
    try {
        auto& [known_stamp, content, checksum] = known[id];
        const bool fresh = known_stamp == stamp && checksum == checksum_of(content);
        const auto json = fresh ? Json::from_msgpack(content) : read_versioned<Json>(folder.record_path(), run_remedy);
        check_version(json.at("format_version"), folder.record_path());
        if (auto run = run_from_json(json, folder.record_path()); run.status == Status::finished && run.id == id) {
            if (!fresh) {
                content = Json::to_msgpack(json);
                checksum = checksum_of(content);
            }
            current[id] = {stamp, std::move(content), checksum};
            changed = changed || !fresh;
            return run;
        }
        return std::nullopt;
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

} // namespace

std::vector<RunRecord> Workspace::read_runs() const {
    const auto ids = run_ids();
    const auto path = cache_folder() / "runs.msgpack";
    const bool indexed = ids.size() >= least_indexed_runs;
    Index known = indexed ? read_index(path) : Index();
    Index current;
    bool changed = false;
    std::vector<RunRecord> runs;
    for (const auto& id : ids) {
        auto finished = indexed ? read_indexed(run(id), known, current, changed) : std::nullopt;
        runs.push_back(finished ? std::move(*finished) : read_run(id));
    }
    if (changed) {
        write_index(path, current);
    }
    return runs;
}

} // namespace eigenscope::store
