#include "widgets/form/parameter_fields.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/spec/methods.hpp"
#include "core/study/settings/variants.hpp"

#include <algorithm>
#include <cctype>
#include <set>

namespace eigenscope::form {
namespace {

/// The study's models. Until one is known, two models of different sizes stand in for them.
std::vector<spec::ModelConfig> models_of(const Draft& draft) {
    auto models = draft.models();
    if (models.empty()) {
        models = {{}, {.hidden_size = 1024, .layers = 24}};
    }
    return models;
}

/// The parameter as declared for each of the study's models. Limits that depend on the model wait until one is known.
std::vector<spec::Parameter> declared_for(const Draft& draft, const Declarations& declarations,
                                          const std::string& key) {
    const bool known = !draft.models().empty();
    std::vector<spec::Parameter> declared;
    for (const auto& model : models_of(draft)) {
        const auto parameters = declarations(model);
        auto& parameter = declared.emplace_back(spec::find_parameter(parameters, key));
        if (!known && !parameter.maximum_reason.empty()) {
            parameter.maximum = std::numeric_limits<double>::infinity();
        }
    }
    return declared;
}

std::string grid_text(const std::vector<spec::Value>& values) {
    std::vector<std::string> items(values.size());
    std::ranges::transform(values, items.begin(), spec::value_text);
    return join(items);
}

/// Text that does not parse as the parameter's kind stays a string, so that `checked_value` can say what is expected.
spec::Value value_from(const std::string& text, spec::ValueKind kind) {
    if (kind == spec::ValueKind::flag && (text == "true" || text == "false")) {
        return text == "true";
    }
    if (kind == spec::ValueKind::integer || kind == spec::ValueKind::number) {
        if (const auto whole = parse_integer(text)) {
            return *whole;
        }
        if (const auto number = parse_number(text)) {
            return *number;
        }
    }
    return text;
}

/// "learning_rate" becomes "Learning rate".
std::string label_for(std::string key) {
    std::ranges::replace(key, '_', ' ');
    key.front() = static_cast<char>(std::toupper(key.front()));
    return key.ends_with(" gb") ? key.substr(0, key.size() - 2) + "(GB)" : key;
}

std::string default_text(const spec::Value& value) {
    return value == spec::Value() ? "not set" : spec::value_text(value);
}

FieldSpec spec_for(const spec::Parameter& parameter) {
    FieldSpec spec{.key = parameter.name,
                   .label = label_for(parameter.name),
                   .placeholder = default_text(parameter.default_value),
                   .help = parameter.help};
    if (parameter.kind == spec::ValueKind::choice) {
        spec.suggestions = parameter.choices;
    } else if (parameter.kind == spec::ValueKind::flag) {
        spec.suggestions = std::vector<std::string>{"true", "false"};
    }
    return spec;
}

Binding grid_binding(const spec::Parameter& parameter, study::Grid& grid) {
    return {[&grid, key = parameter.name] { return grid.contains(key) ? grid_text(grid.at(key)) : std::string(); },
            [&grid, key = parameter.name, kind = parameter.kind](const std::string& text) {
                std::vector<spec::Value> values;
                for (const auto& item : number_items(text)) {
                    values.push_back(value_from(item, kind));
                }
                if (values.empty()) {
                    grid.erase(key);
                } else {
                    grid[key] = values;
                }
            }};
}

template <typename Member>
bool same_for_all(const std::vector<spec::Parameter>& declared, Member member) {
    return std::ranges::all_of(declared, [&](const auto& one) { return one.*member == declared.front().*member; });
}

/// Throws InputError for a value that one of the models refuses, or returns a remark on the grid.
std::string check_grid(const std::vector<spec::Parameter>& declared, const std::vector<spec::Value>& values) {
    if (study::asks_for_paper(declared.front(), values)) {
        return same_for_all(declared, &spec::Parameter::paper_grid) ? grid_text(declared.front().paper_grid)
                                                                    : "Scaled to each model";
    }
    for (const auto& parameter : declared) {
        for (const auto& value : values) {
            spec::checked_value(parameter, value);
        }
    }
    return values.size() > 1 ? fmt::format("A grid of {} values", values.size()) : std::string();
}

/// Samples a grid, ignoring the key `left_out`: one point with every key's first value, and one for each other value.
std::vector<spec::Values> sample_points(const std::vector<spec::Parameter>& parameters, const study::Grid& grid,
                                        const std::string& left_out) {
    study::Grid own;
    spec::Values first;
    for (const auto& parameter : parameters) {
        if (const auto given = grid.find(parameter.name); given != grid.end() && parameter.name != left_out) {
            const auto& values = own[parameter.name] =
                study::asks_for_paper(parameter, given->second) ? parameter.paper_grid : given->second;
            first[parameter.name] = values.at(0);
        }
    }
    std::vector points = {first};
    for (const auto& [key, values] : own) {
        for (std::size_t index = 1; index < values.size(); ++index) {
            points.emplace_back(first)[key] = values[index];
        }
    }
    return points;
}

/// The default of `key`, given the method's other values. Returns nothing while one of those values is invalid.
std::optional<std::string> implied_default(const Draft& draft, const spec::Method& method, const study::Grid& grid,
                                           const std::string& key) {
    std::set<std::string> texts;
    for (const auto& model : models_of(draft)) {
        std::set<std::string> own;
        for (const auto& point : sample_points(method.parameters(model), grid, key)) {
            try {
                own.insert(default_text(spec::resolve_method(method, model, point).at(key)));
            } catch (const InputError&) {
                return std::nullopt;
            }
        }
        if (own.size() > 1) {
            return "follows the grid";
        }
        texts.merge(own);
    }
    return texts.size() > 1 ? "suits the model" : *texts.begin();
}

} // namespace

std::vector<Field*> add_grid_fields(FieldGrid& fields, const Declarations& declarations, study::Grid& values,
                                    const ParameterFieldOptions& options) {
    std::vector<Field*> added;
    for (const auto& parameter : declarations({})) {
        if (options.wanted && !options.wanted(parameter.name)) {
            continue;
        }
        auto spec = spec_for(parameter);
        spec.help += ". List several values to try each.";
        auto* field = added.emplace_back(fields.add_bound(spec, grid_binding(parameter, values)));
        field->set_check([field, declarations, &values, &draft = fields.draft(), options] {
            const auto& key = field->spec().key;
            const auto declared = declared_for(draft, declarations, key);
            const auto own = same_for_all(declared, &spec::Parameter::default_value)
                                 ? default_text(declared.front().default_value)
                                 : "suits the model";
            const auto implied =
                options.method != nullptr ? implied_default(draft, *options.method, values, key) : std::nullopt;
            field->set_placeholder(options.placeholder.empty() ? implied.value_or(own) : options.placeholder);
            return values.contains(key) ? check_grid(declared, values.at(key)) : std::string();
        });
    }
    return added;
}

void add_value_fields(FieldGrid& fields, const std::vector<spec::Parameter>& parameters, spec::Values& values) {
    for (const auto& parameter : parameters) {
        const auto text = [&values, key = parameter.name] {
            return values.contains(key) ? spec::value_text(values.at(key)) : std::string();
        };
        const auto assign = [&values, key = parameter.name, kind = parameter.kind](const std::string& typed) {
            if (typed.empty()) {
                values.erase(key);
            } else {
                values[key] = value_from(typed, kind);
            }
        };
        fields.add_bound(spec_for(parameter), {text, assign})->set_check([&values, parameter] {
            if (values.contains(parameter.name)) {
                spec::checked_value(parameter, values.at(parameter.name));
            }
            return std::string();
        });
    }
}

} // namespace eigenscope::form
