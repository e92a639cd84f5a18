#include "core/spec/parameter.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::spec {
namespace {

void check_range(const Parameter& parameter, double number) {
    const double maximum = parameter.kind == ValueKind::integer
                               ? std::min<double>(parameter.maximum, std::numeric_limits<int>::max())
                               : parameter.maximum;
    if (!std::isfinite(number)) {
        throw InputError("{} = {} is not a finite number", parameter.name, number);
    }
    if (number < parameter.minimum) {
        throw InputError("{} = {} is too small; use {} or more", parameter.name, number, parameter.minimum);
    }
    if (number > maximum) {
        throw InputError("{} = {} is too large{}; use {} to {}", parameter.name, number,
                         parameter.maximum_reason.empty() ? "" : ": " + parameter.maximum_reason, parameter.minimum,
                         maximum);
    }
}

template <typename Type>
const Type& value_as(const Parameter& parameter, const Value& value, std::string_view expected) {
    if (!std::holds_alternative<Type>(value)) {
        const auto quote = std::holds_alternative<std::string>(value) ? "\"" : "";
        throw InputError("{} must be {}, not {}{}{}", parameter.name, expected, quote, value_text(value), quote);
    }
    return std::get<Type>(value);
}

const Value& resolved_value(const Values& values, std::string_view name) {
    const auto found = values.find(name);
    if (found == values.end()) {
        throw std::logic_error(fmt::format("the setting '{}' was not resolved", name));
    }
    return found->second;
}

} // namespace

Value checked_value(const Parameter& parameter, const Value& value) {
    if (value == parameter.default_value) {
        return value;
    }
    if (parameter.kind == ValueKind::flag) {
        return value_as<bool>(parameter, value, "true or false");
    }
    if (parameter.kind == ValueKind::choice) {
        const auto& choice = value_as<std::string>(parameter, value, "one of " + join(parameter.choices));
        if (std::ranges::find(parameter.choices, choice) == parameter.choices.end()) {
            throw InputError("{}", unknown_name_message(parameter.name, choice, parameter.choices));
        }
        return value;
    }
    if (const auto* number = std::get_if<double>(&value);
        parameter.kind == ValueKind::integer && number != nullptr && *number == std::trunc(*number)) {
        check_range(parameter, *number);
        return static_cast<std::int64_t>(*number);
    }
    if (parameter.kind == ValueKind::integer) {
        check_range(parameter, static_cast<double>(value_as<std::int64_t>(parameter, value, "a whole number")));
        return value;
    }
    const auto* whole = std::get_if<std::int64_t>(&value);
    const double number = whole ? static_cast<double>(*whole) : value_as<double>(parameter, value, "a number");
    check_range(parameter, number);
    return number;
}

const Parameter& find_parameter(const std::vector<Parameter>& parameters, std::string_view name) {
    std::vector<std::string> names;
    for (const auto& parameter : parameters) {
        if (parameter.name == name) {
            return parameter;
        }
        names.push_back(parameter.name);
    }
    throw InputError("{}", unknown_name_message("key", name, names));
}

Values resolve(const std::vector<Parameter>& parameters, const Values& given) {
    Values resolved;
    for (const auto& parameter : parameters) {
        resolved[parameter.name] = parameter.default_value;
    }
    for (const auto& [name, value] : given) {
        resolved[name] = checked_value(find_parameter(parameters, name), value);
    }
    return resolved;
}

std::string value_text(const Value& value) {
    return std::visit(
        []<typename Type>(const Type& held) -> std::string {
            if constexpr (std::is_same_v<Type, std::monostate>) {
                return {};
            } else {
                return fmt::format("{}", held);
            }
        },
        value);
}

bool flag_of(const Values& values, std::string_view name) {
    return std::get<bool>(resolved_value(values, name));
}

int integer_of(const Values& values, std::string_view name) {
    return static_cast<int>(std::get<std::int64_t>(resolved_value(values, name)));
}

double number_of(const Values& values, std::string_view name) {
    return std::get<double>(resolved_value(values, name));
}

const std::string& choice_of(const Values& values, std::string_view name) {
    return std::get<std::string>(resolved_value(values, name));
}

std::optional<double> optional_number_of(const Values& values, std::string_view name) {
    const auto* number = std::get_if<double>(&resolved_value(values, name));
    return number != nullptr ? std::optional(*number) : std::nullopt;
}

} // namespace eigenscope::spec
