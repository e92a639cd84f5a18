#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace eigenscope::spec {

/// One setting's value. The empty state is "not set", which only a parameter without a default can have.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

/// Settings by name.
using Values = std::map<std::string, Value, std::less<>>;

/// The parameters of several methods, by the method's name.
using MethodValues = std::map<std::string, Values>;

enum class ValueKind { flag, integer, number, choice };

/// Declares a setting once, for the study parser, the form and the help.
struct Parameter {
    std::string name;
    std::string help;
    ValueKind kind = ValueKind::number;
    Value default_value;
    double minimum = 0;
    double maximum = std::numeric_limits<double>::infinity();
    /// The reason for a maximum that depends on the model, such as "the model has 6 layers".
    std::string maximum_reason;
    std::vector<std::string> choices;
    std::vector<Value> paper_grid;
    /// Whether a value other than the default selects another form of the method, which tables and legends then name.
    bool names_form = false;
};

/// Returns the value converted to the parameter's kind (1 becomes 1.0 for a number). Throws InputError if it does not
/// fit.
Value checked_value(const Parameter& parameter, const Value& value);

/// Throws InputError, naming the nearest parameter, if there is none of that name.
const Parameter& find_parameter(const std::vector<Parameter>& parameters, std::string_view name);

/// Returns a checked value for every parameter: the given one, or else the default.
Values resolve(const std::vector<Parameter>& parameters, const Values& given);

/// Formats a value as a person would write it: 2e-05, 5, true, cls.
std::string value_text(const Value& value);

/// Typed access to resolved values.
bool flag_of(const Values& values, std::string_view name);
int integer_of(const Values& values, std::string_view name);
double number_of(const Values& values, std::string_view name);
const std::string& choice_of(const Values& values, std::string_view name);
/// Returns nothing if the number is unset.
std::optional<double> optional_number_of(const Values& values, std::string_view name);

} // namespace eigenscope::spec
