#include "core/spec/defaults.hpp"

#include "core/spec/training.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::spec {
namespace {

Value value_or_unset(const Values& values, const std::string& name) {
    const auto found = values.find(name);
    return found == values.end() ? Value() : found->second;
}

} // namespace

// Stored ids rest on these values, so they are written out here and not shared with the declarations.
Values first_defaults(std::string_view method, const ModelConfig& model) {
    const int low_layer = std::max(1, static_cast<int>(std::lround(model.layers * 5 / 24.0)));
    const std::map<std::string_view, Values> by_method = {
        {"repina-i", {{"lambda", 0.05}, {"layer", low_layer}, {"pooling", "cls"}, {"reduction", "sum"}}},
        {"repina-mlp",
         {{"lambda", 0.01},
          {"layer", model.layers},
          {"depth", 2},
          {"pooling", "cls"},
          {"reduction", "sum"},
          {"start", "glorot"}}},
        {"wc", {{"lambda", 0.05}}},
        {"r3f", {{"lambda", 1.0}, {"noise", "normal"}, {"noise_scale", 1e-5}, {"spectral_norm", false}}},
        {"reinit", {{"layers", std::min(2, model.layers)}}},
        {"da", {{"lambda", 0.2}, {"noise", "normal"}, {"noise_scale", 1e-5}}},
        {"scl", {{"lambda", 0.9}, {"temperature", 0.3}, {"against", "batch"}, {"refreshes", 10}}},
        {"head-only", {{"layers", 0}}},
        {"lora", {{"rank", std::min(8, model.hidden_size)}, {"alpha", 8.0}}},
        {"prefix", {{"tokens", 20}}},
        {"prompt", {{"tokens", 10}}}};
    const auto found = by_method.find(method);
    return found == by_method.end() ? Values() : found->second;
}

Values first_training_defaults(const ModelConfig& model) {
    return {{"epochs", 5},
            {"batch_size", 16},
            {"micro_batch_size", 0},
            {"learning_rate", 2e-5},
            {"layer_decay", 1.0},
            {"warmup_ratio", 0.1},
            {"weight_decay", 0.0},
            {"max_grad_norm", 1.0},
            {"max_length", std::min(128, model.max_tokens)},
            {"mean_padding", false},
            {"shuffle", true},
            {"precision", "auto"},
            {"device", "auto"},
            {"debias", "none"},
            {"debias_scale", "weights"},
            {"keep_best", false},
            {"deterministic", false},
            {"standardise", false},
            {"follow_checkpoint", false}};
}

Values resolve_method(const Method& method, const ModelConfig& model, const Values& given, int edition) {
    auto resolved = resolve(method.parameters(model), given);
    if (edition == first_edition) {
        for (const auto& [name, value] : first_defaults(method.name, model)) {
            resolved[name] = given.contains(name) ? resolved[name] : value;
        }
    }
    if (method.settle) {
        method.settle(model, given, resolved);
    }
    return resolved;
}

Values training_defaults(const Method& method, int edition) {
    return edition == first_edition && !first_defaults(method.name, {}).empty() ? Values() : method.training;
}

Values completed(const std::vector<Parameter>& declared, const Values& first, const Values& stored) {
    Values values;
    for (const auto& [name, value] : stored) {
        const auto& parameter = find_parameter(declared, name);
        values[name] = value == Value() ? value : checked_value(parameter, value);
    }
    for (const auto& parameter : declared) {
        values.try_emplace(parameter.name, value_or_unset(first, parameter.name));
    }
    return values;
}

Values completed_training(const ModelConfig& model, const Values& stored) {
    return completed(training_parameters(model), first_training_defaults(model), stored);
}

Values departures(const Values& first, const Values& resolved) {
    auto changed = resolved;
    std::erase_if(changed, [&](const auto& setting) { return setting.second == value_or_unset(first, setting.first); });
    return changed;
}

} // namespace eigenscope::spec
