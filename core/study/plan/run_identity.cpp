#include "core/study/plan/run_identity.hpp"

#include "core/base/strings.hpp"
#include "core/hub/sha256.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/splits.hpp"
#include "core/spec/training.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::study {
namespace {

// A key that is not listed has "unset" as its reference value. A new key may be added with the value that reproduces
// the behaviour from before it existed.
spec::Values reference_parameters(std::string_view method, const spec::Values& own, const spec::ModelConfig& model) {
    const bool from_identity = own.contains("start") && spec::choice_of(own, "start") == "identity";
    const int low_layer = std::max(1, static_cast<int>(std::lround(model.layers * 5 / 24.0)));
    const std::map<std::string_view, spec::Values> by_method = {
        {"repina-i",
         {{"lambda", 0.05}, {"layer", low_layer}, {"pooling", "cls"}, {"reduction", "sum"}, {"scale_by_task", false}}},
        {"repina-mlp",
         {{"lambda", 0.01},
          {"layer", model.layers},
          {"depth", 2},
          {"pooling", "cls"},
          {"reduction", "sum"},
          {"scale", from_identity ? 0.1 : 1.0},
          {"scale_by_task", false},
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
    return found == by_method.end() ? spec::Values() : found->second;
}

spec::Values reference_training(const spec::ModelConfig& model) {
    return {{"epochs", 5},
            {"batch_size", 16},
            {"micro_batch_size", 0},
            {"learning_rate", 2e-5},
            {"layer_decay", 1.0},
            {"warmup_ratio", 0.1},
            {"weight_decay", 0.0},
            {"max_grad_norm", 1.0},
            {"max_length", std::min(128, model.max_tokens)},
            {"head_start", "transformers"},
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

/// The lengths are left out, since they are training settings.
std::string embedding_identity(const store::TaskSettings& task) {
    if (!task.embedding) {
        return {};
    }
    const store::Embedding& own = *task.embedding;
    auto text = fmt::format("embedding={:?} {:?} {} {} {}\n", own.query_prompt, own.document_prompt, own.pooling,
                            own.normalised, own.modules);
    for (const auto& [name, split] : task.splits) {
        text += split.documents.count > 0 ? fmt::format("{} documents={}\n", name, split.documents.hash) : "";
    }
    return text;
}

std::string departures_text(const spec::Values& values, const spec::Values& reference) {
    std::string text;
    for (const auto& [name, value] : values) {
        if (value != (reference.contains(name) ? reference.at(name) : spec::Value())) {
            text += fmt::format("{}={};", name, spec::value_text(value));
        }
    }
    return text;
}

} // namespace

std::string data_identity(const store::TaskSettings& task) {
    const auto holdout = task.splits.find(spec::holdout_split);
    const auto& eval = task.splits.at(spec::eval_split);
    return fmt::format("train={}\neval={}\nholdout={}\noutputs={}\nkept={}\npositive={}\n{}", task.train.hash,
                       eval.rows.hash, holdout == task.splits.end() ? "" : holdout->second.rows.hash,
                       join(task.outputs, "\t"), task.keeps_head, eval.positive,
                       task.kind == store::TaskSettings().kind ? "" : "kind=" + task.kind + '\n') +
           embedding_identity(task);
}

std::string method_identity(const std::string& method, const store::RunConfiguration& configuration,
                            const spec::ModelConfig& model) {
    auto training = configuration.training;
    training.erase("device");
    const auto parameters_text = [&](const std::string& name, const spec::Values& values) {
        return departures_text(values, reference_parameters(name, values, model));
    };
    auto text = fmt::format("method={}\nrevision={}\nparameters={}\ntraining={}\n", method,
                            configuration.method_revision, parameters_text(method, configuration.parameters),
                            departures_text(training, reference_training(model)));
    for (const auto& [name, values] : configuration.with) {
        text += fmt::format("with={} {} {}\n", name, spec::find_method(name).revision, parameters_text(name, values));
    }
    // In a run that keeps its best step, the metric decides which weights are kept.
    if (spec::checks_of(configuration.training, configuration.task.train.count)) {
        text += fmt::format("best_by={}\n", configuration.task.metric);
    }
    return text;
}

std::string run_id(const store::ModelRef& model, std::int64_t seed, const std::string& identity) {
    return hub::sha256(fmt::format("model={}\nseed={}\n{}", model.hash, seed, identity)).substr(0, 12);
}

} // namespace eigenscope::study
