#pragma once

#include "core/base/strings.hpp"
#include "core/data/labels/labels.hpp"
#include "core/spec/parameter.hpp"
#include "core/store/run_outcome.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

// Private to core/record.
namespace eigenscope::record {

using Json = nlohmann::json;

/// One message's keys. A key that is never read is an error, since its value would otherwise be lost silently.
class Fields {
public:
    explicit Fields(const std::string& line) : object_(Json::parse(line, nullptr, false)) {
        if (!object_.is_object()) {
            const bool not_finite = line.find("NaN") != std::string::npos || line.find("Infinity") != std::string::npos;
            throw InputError("it is not a JSON object on one line{}",
                             not_finite ? "; write null for a number that is not finite" : "");
        }
    }

    template <typename Type>
    std::optional<Type> optional(const std::string& key) {
        known_.push_back(key);
        const auto found = object_.find(key);
        try {
            return found == object_.end() || found->is_null() ? std::nullopt : std::optional<Type>(found->get<Type>());
        } catch (const Json::exception&) {
            throw InputError("'{}' cannot be {:.60}", key, found->dump());
        }
    }

    template <typename Type>
    Type or_empty(const std::string& key) {
        return optional<Type>(key).value_or(Type());
    }

    std::string name(const std::string& key) {
        auto text = or_empty<std::string>(key);
        if (trimmed(text).empty()) {
            throw InputError("it needs '{}'", key);
        }
        return text;
    }

    std::int64_t whole(const std::string& key, std::int64_t least, std::int64_t most,
                       std::optional<std::int64_t> fallback = {}) {
        const auto number = optional<double>(key);
        if (!number && fallback) {
            return *fallback;
        }
        if (!number || !(*number >= least && *number <= most) || *number != std::floor(*number)) {
            throw InputError("it needs '{}', a whole number from {} to {}", key, least, most);
        }
        return static_cast<std::int64_t>(*number);
    }

    double number(const std::string& key) { return optional<double>(key).value_or(store::undefined); }

    /// Reads a class name, a score or a list of names, in the form that a workspace's rows store.
    std::string label(const std::string& key) {
        const Json given = or_empty<Json>(key);
        if (given.is_array()) {
            return data::set_text(or_empty<std::vector<std::string>>(key));
        }
        return given.is_number() ? data::score_text(given.get<double>()) : or_empty<std::string>(key);
    }

    spec::Values settings(const std::string& key) {
        spec::Values values;
        for (const auto& [setting, value] : or_empty<std::map<std::string, Json>>(key)) {
            if (value.is_boolean()) {
                values[setting] = value.get<bool>();
            } else if (value.is_number() && std::abs(value.get<double>()) < 1e15 &&
                       value == value.get<std::int64_t>()) {
                // 3 and 3.0 count as the same value.
                values[setting] = value.get<std::int64_t>();
            } else if (value.is_number()) {
                values[setting] = value.get<double>();
            } else if (!value.is_null()) {
                values[setting] = value.is_string() ? value.get<std::string>() : value.dump();
            }
        }
        return values;
    }

    void refuse_others() const {
        for (const auto& [key, value] : object_.items()) {
            if (std::ranges::count(known_, key) == 0) {
                throw InputError("{}", unknown_name_message("key", key, known_));
            }
        }
    }

private:
    Json object_;
    std::vector<std::string> known_;
};

} // namespace eigenscope::record
