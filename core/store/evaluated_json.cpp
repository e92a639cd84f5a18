#include "core/store/evaluated_json.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace eigenscope::store {
namespace {

enum class Level { variant, set, step, quantity };

/// A key of run.json that the manual documents, whose values lie in nested objects. A value that fits no layout goes
/// into the list `evaluations`.
struct Layout {
    std::string_view key;
    /// The parts of a value's key that all values here have in common.
    ValueKey shared;
    /// The other parts, from the outermost object inwards.
    std::vector<Level> levels;
    /// Whether whole numbers are written as integers.
    bool has_counts = false;
};

constexpr std::string_view interpolation_key = "interpolation";

const std::vector<Layout>& layouts() {
    using enum Level;
    static const std::vector<Layout> all = {
        {"scores_from_mean", {"from_mean"}, {set, quantity}},
        {"cls_mean_cosine", {.evaluation = "cls_mean_cosine", .quantity = "cls_mean_cosine"}, {set}},
        {"clusters", {"direct_probe"}, {set, quantity}, true},
        {"retrained_heads", {"retrained_heads"}, {variant, set, quantity}},
        {"probes", {"transfer"}, {set, step, quantity}},
        {"trained_probes", {"transfer", "trained"}, {set, step, quantity}},
        {"retention", {"retention"}, {set, step, quantity}},
        {interpolation_key, {"interpolation"}, {set, variant, quantity}}};
    return all;
}

template <typename Key>
auto& text_at(Key& key, Level level) {
    return level == Level::variant ? key.variant : level == Level::set ? key.set : key.quantity;
}

std::string name_at(const ValueKey& key, Level level) {
    return level != Level::step ? text_at(key, level) : key.step == 0 ? "pretrained" : "tuned";
}

void set_name(ValueKey& key, Level level, const std::string& name) {
    if (level == Level::step) {
        key.step = name == "pretrained" ? 0 : last_step;
    } else {
        text_at(key, level) = name;
    }
}

/// Whether the key would be read back unchanged from that layout.
bool fits(const Layout& layout, const ValueKey& key) {
    ValueKey read_back = layout.shared;
    for (const Level level : layout.levels) {
        set_name(read_back, level, name_at(key, level));
    }
    return read_back == key;
}

void read_nested(const Json& json, std::span<const Level> levels, ValueKey key, EvaluatedValues& values) {
    if (levels.empty()) {
        values[key] = json.get<double>();
        return;
    }
    for (const auto& [name, inner] : json.get_ref<const Json::object_t&>()) {
        set_name(key, levels.front(), name);
        read_nested(inner, levels.subspan(1), key, values);
    }
}

/// The file has a split's interpolation path as a list of `mix`, `scores` and `rankme`, in ascending order of `mix`.
Json path_as_list(const Json& by_mix) {
    std::map<double, Json> points;
    for (const auto& [name, values] : by_mix.items()) {
        const double mix = Json::parse(name).get<double>();
        Json scores = values;
        scores.erase("rankme");
        points[mix] = {{"mix", mix}, {"scores", scores}, {"rankme", values.value("rankme", undefined)}};
    }
    auto list = Json::array();
    for (auto& [mix, point] : points) {
        list.push_back(std::move(point));
    }
    return list;
}

Json path_by_mix(const Json& list) {
    auto by_mix = Json::object();
    for (const Json& point : list) {
        (by_mix[fmt::to_string(point.at("mix").get<double>())] = point.at("scores"))["rankme"] = point.at("rankme");
    }
    return by_mix;
}

} // namespace

STORED_FIELDS(ValueKey, evaluation, variant, set, step, quantity)

void add_evaluated_values(Json& record, const EvaluatedValues& values) {
    for (const Layout& layout : layouts()) {
        record[layout.key] = Json::object();
    }
    auto others = Json::array();
    for (const auto& [key, value] : values) {
        const auto layout = std::ranges::find_if(layouts(), [&](const Layout& each) { return fits(each, key); });
        if (layout == layouts().end()) {
            others.emplace_back(key)["value"] = value;
            continue;
        }
        Json* field = &record[layout->key];
        for (const Level level : layout->levels) {
            // Both steps are there from the start, also while a run has only pre-trained values.
            if (level == Level::step && field->is_null()) {
                *field = {{"tuned", Json::object()}, {"pretrained", Json::object()}};
            }
            field = &(*field)[name_at(key, level)];
        }
        *field = layout->has_counts && value == std::floor(value) ? Json(std::llround(value)) : Json(value);
    }
    for (Json& path : record[interpolation_key]) {
        path = path_as_list(path);
    }
    record["evaluations"] = std::move(others);
}

EvaluatedValues read_evaluated_values(const Json& record) {
    EvaluatedValues values;
    for (const Layout& layout : layouts()) {
        Json nested = record.value(layout.key, Json::object());
        if (layout.key == interpolation_key) {
            for (Json& path : nested) {
                path = path_by_mix(path);
            }
        }
        read_nested(nested, layout.levels, layout.shared, values);
    }
    for (const Json& other : record.value("evaluations", Json::array())) {
        values[other.get<ValueKey>()] = other.at("value").get<double>();
    }
    return values;
}

} // namespace eigenscope::store
