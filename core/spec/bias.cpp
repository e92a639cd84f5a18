#include "core/spec/bias.hpp"

#include "core/spec/training.hpp"

namespace eigenscope::spec {

std::vector<Parameter> bias_parameters() {
    std::vector<Parameter> parameters = {
        {.name = "rows",
         .help = "Number of training rows for the bias-only model, which is meant to learn only the task's shortcuts. "
                 "All rows are used if there are fewer",
         .kind = ValueKind::integer,
         .default_value = 2000,
         .minimum = 2}};
    const auto training = training_parameters({});
    for (const auto& [name, value] :
         Values{{"epochs", 3}, {"batch_size", 32}, {"learning_rate", 5e-5}, {"weight_decay", 0.01}}) {
        auto& parameter = parameters.emplace_back(find_parameter(training, name));
        parameter.default_value = value;
        if (name == "epochs") {
            parameter.help = "Number of passes over the bias-only model's training rows";
            parameter.minimum = 1;
        }
    }
    return parameters;
}

} // namespace eigenscope::spec
