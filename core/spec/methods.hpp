#pragma once

#include "core/spec/model_config.hpp"
#include "core/spec/parameter.hpp"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace eigenscope::spec {

/// How a penalty's gradient can be out of proportion to the task's.
enum class Imbalance { idle, overwhelming };

/// Declares a fine-tuning method. Its code is in the file of the same name in core/train/methods.
struct Method {
    /// In study files: "repina-i".
    std::string name;
    /// In tables and legends: "REPINA-I".
    std::string title;
    std::string summary;
    /// Raise it whenever the method's results change. It is part of a run's id.
    int revision = 1;
    /// An update's time relative to plain fine-tuning, by a count of passes, for estimates before launch.
    double cost = 1;
    /// Whether it works only where each row has one class.
    bool needs_classes = false;
    /// If not empty, the method is short for `std` with this value of the training key `debias`.
    std::string debias;
    /// Defaults, limits and grids suit the given model.
    std::function<std::vector<Parameter>(const ModelConfig&)> parameters = [](const ModelConfig&) {
        return std::vector<Parameter>();
    };
    /// Optional, for defaults that depend on which other parameters were `given`. Throws InputError if those clash.
    std::function<void(const ModelConfig&, const Values& given, Values& resolved)> settle;
    /// Its own defaults for keys of [training].
    Values training;
    /// Its own defaults for the learning rates, where those that suit a whole model would teach it nothing.
    Values rates;
    /// Optional. Throws InputError, with the reason, if the method cannot run with this model or these resolved values.
    std::function<void(const ModelConfig&, const Values& parameters, const Values& training)> check;
    /// For a method with a penalty: which setting to change, as in "raise lambda".
    std::function<std::string(const ModelConfig&, const Values& parameters, Imbalance)> remedy =
        [](const ModelConfig&, const Values&, Imbalance imbalance) {
            return imbalance == Imbalance::idle ? "raise lambda" : "lower lambda";
        };
};

/// In the order of methods/list.inc.
const std::vector<Method>& methods();

/// Throws InputError, naming the nearest method, if there is none of that name.
const Method& find_method(std::string_view name);

/// A checked value for each of the method's parameters: the given one, or else its default.
Values resolve_method(const Method& method, const ModelConfig& model, const Values& given);

} // namespace eigenscope::spec
