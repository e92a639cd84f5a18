#include "core/results/cache/map_cache.hpp"

#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/store/checksum.hpp"
#include "core/store/format.hpp"

#include <nlohmann/json.hpp>

namespace eigenscope::results {
namespace {

template <typename Item>
std::uint64_t hash_of_items(const std::vector<Item>& items) {
    return derive_seed(0, {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)});
}

/// The name depends on the release, since a later one may draw a different map.
std::string map_file_name(const MapInput& input) {
    const std::string identity =
        fmt::format("{} {} {} {} {}", EIGENSCOPE_VERSION, input.vectors.rows, hash_of_items(input.vectors.values),
                    hash_of_items(input.start), input.settings);
    return fmt::format("{:016x}.json", derive_seed(0, identity));
}

std::optional<FinishedMap> read_map_file(const std::filesystem::path& path, std::size_t rows) {
    if (std::error_code unreadable; !std::filesystem::exists(path, unreadable)) {
        return {};
    }
    try {
        auto json = nlohmann::json::parse(read_file(path));
        store::check_version(json.at("format_version"), path);
        const std::uint32_t checksum = json.at("checksum");
        if (json.erase("checksum"); checksum != store::checksum_of(json.dump())) {
            return {};
        }
        FinishedMap map{analysis::Map(rows), json.at("note")};
        for (std::size_t axis = 0; axis < map.explained.size(); ++axis) {
            const auto& share = json.at("explained").at(axis);
            map.explained[axis] = share.is_null() ? store::undefined : share.get<double>();
        }
        const auto& points = json.at("points");
        for (std::size_t row = 0; row < rows; ++row) {
            map.points[row] = {points.at(2 * row), points.at(2 * row + 1)};
        }
        return map;
    } catch (const nlohmann::json::exception&) {
        return {};
    }
}

/// Returns whether the file could be written.
bool write_map_file(const std::filesystem::path& path, const FinishedMap& map) {
    nlohmann::json json{{"format_version", store::format_version}, {"note", map.note}, {"explained", map.explained}};
    auto& points = json["points"] = nlohmann::json::array();
    for (const auto [x, y] : map.points) {
        points.push_back(x);
        points.push_back(y);
    }
    json["checksum"] = store::checksum_of(json.dump());
    try {
        write_file(path, json.dump() + '\n');
        return true;
    } catch (const std::runtime_error&) {
        return false;
    }
}

} // namespace

/// A lock on one map's name, so that only one thread computes that map.
class MapCache::Claim {
public:
    Claim(MapCache& cache, std::string name, const std::stop_token& stop) : cache_(cache), name_(std::move(name)) {
        std::unique_lock lock(cache_.mutex_);
        if (!cache_.released_.wait(lock, stop, [this] { return !cache_.claimed_.contains(name_); })) {
            throw Cancelled();
        }
        cache_.claimed_.insert(name_);
    }

    ~Claim() {
        const std::scoped_lock lock(cache_.mutex_);
        cache_.claimed_.erase(name_);
        cache_.released_.notify_all();
    }

    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

private:
    MapCache& cache_;
    std::string name_;
};

FinishedMap MapCache::get(const MapInput& input, const Progress& progress,
                          const std::function<FinishedMap()>& compute) {
    const std::string name = map_file_name(input);
    const Claim claim(*this, name, progress.stop);
    if (std::optional<FinishedMap> kept = read_map_file(folder_ / name, input.vectors.rows)) {
        return std::move(*kept);
    }
    FinishedMap map = compute();
    write_map_file(folder_ / name, map);
    return map;
}

} // namespace eigenscope::results
