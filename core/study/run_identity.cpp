#include "core/study/run_identity.hpp"

#include "core/base/strings.hpp"
#include "core/hub/sha256.hpp"
#include "core/spec/defaults.hpp"
#include "core/spec/splits.hpp"
#include "core/spec/training.hpp"

namespace eigenscope::study {
namespace {

std::string values_text(const spec::Values& values) {
    std::string text;
    for (const auto& [name, value] : values) {
        text += fmt::format("{}={};", name, spec::value_text(value));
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
                       task.kind == store::TaskSettings().kind ? "" : "kind=" + task.kind + '\n');
}

std::string method_identity(const std::string& method, const store::RunConfiguration& configuration,
                            const spec::ModelConfig& model) {
    auto training = spec::departures(spec::first_training_defaults(model), configuration.training);
    training.erase("device");
    const auto parameters_text = [&](const std::string& name, const spec::Values& values) {
        return values_text(spec::departures(spec::first_defaults(name, model), values));
    };
    auto text =
        fmt::format("method={}\nrevision={}\nparameters={}\ntraining={}\n", method, configuration.method_revision,
                    parameters_text(method, configuration.parameters), values_text(training));
    for (const auto& [name, values] : configuration.with) {
        text += fmt::format("with={} {} {}\n", name, spec::find_method(name).revision, parameters_text(name, values));
    }
    // The metric then decides which weights are kept.
    if (spec::checks_of(configuration.training, configuration.task.train.count)) {
        text += fmt::format("best_by={}\n", configuration.task.metric);
    }
    return text;
}

std::string run_id(const store::ModelRef& model, std::int64_t seed, const std::string& identity) {
    return hub::sha256(fmt::format("model={}\nseed={}\n{}", model.hash, seed, identity)).substr(0, 12);
}

} // namespace eigenscope::study
