#pragma once

#include "core/spec/model_config.hpp"
#include "core/spec/parameter.hpp"
#include "core/spec/task_traits.hpp"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace eigenscope::spec {

/// How a penalty's gradient can be out of proportion to the task's.
enum class Imbalance { idle, overwhelming };

/// What a method is for. The form lists the methods under these, in this order.
enum class Aim { baseline, retention, stability, few_weights, debiasing };

/// Declares a fine-tuning method. Its implementation is in core/train/methods.
struct Method {
    /// The name in study files, such as "repina-i".
    std::string name;
    /// The name in tables and legends, such as "REPINA-I".
    std::string title;
    Aim aim = Aim::retention;
    /// A few words that stand beside the title in the form.
    std::string gist;
    std::string summary;
    /// Raise it whenever the method's results change. It is part of a run's id.
    int revision = 1;
    /// The time of an update relative to plain fine-tuning, judged by the number of passes. Estimates before launch use
    /// it.
    double cost = 1;
    /// Whether its updates are those of plain fine-tuning, so that it can take them from a finished run of `std`.
    bool updates_plainly = false;
    /// The method works only on kinds of task that have all of these.
    std::vector<Capability> needs;
    /// If not empty, the method is short for `std` with this value of the training key `debias`.
    std::string debias;
    /// Returns the parameters, with defaults, limits and grids that suit the given model.
    std::function<std::vector<Parameter>(const ModelConfig&)> parameters = [](const ModelConfig&) {
        return std::vector<Parameter>();
    };
    /// Optional. Sets the defaults that depend on which parameters were `given`, and throws InputError if those clash.
    std::function<void(const ModelConfig&, const Values& given, Values& resolved)> settle;
    /// The method's defaults for keys of [training].
    Values training;
    /// The method's default learning rates, for a method that learns almost nothing at the rates of full fine-tuning.
    Values rates;
    /// Optional. Throws InputError, with the reason, if the method cannot run with this model or these resolved values.
    std::function<void(const ModelConfig&, const Values& parameters, const Values& training)> check;
    /// Returns advice on an idle or overwhelming penalty, such as "raise lambda".
    std::function<std::string(const ModelConfig&, const Values& parameters, Imbalance)> remedy =
        [](const ModelConfig&, const Values&, Imbalance imbalance) {
            return imbalance == Imbalance::idle ? "raise lambda" : "lower lambda";
        };
};

/// Returns all methods, in the order of methods/list.inc.
const std::vector<Method>& methods();

/// Throws InputError, naming the nearest method, if there is none of that name.
const Method& find_method(std::string_view name);

/// Returns a checked value for each of the method's parameters: the given one, or else the default.
Values resolve_method(const Method& method, const ModelConfig& model, const Values& given);

} // namespace eigenscope::spec
