#ifdef EIGENSCOPE_DECLARING

#include "core/spec/method_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> linear_probing_parameters(const ModelConfig& /*model*/) {
    return {{.name = "probe_epochs",
             .help = "Passes over the frozen encoder's vectors before fine-tuning starts",
             .kind = ValueKind::integer,
             .default_value = 20,
             .minimum = 1,
             .maximum = 10'000},
            {.name = "probe_learning_rate", .help = "AdamW's peak rate in those passes", .default_value = 1e-2}};
}

} // namespace

Method declare_linear_probing() {
    return {.name = "lp-ft",
            .title = "LP-FT",
            .summary = "Linear probing, then fine-tuning: first fits the head's last layer to the frozen encoder",
            .cost = 1.1,
            .parameters = linear_probing_parameters};
}

} // namespace eigenscope::spec

#else

#include "core/base/random.hpp"
#include "core/base/stopwatch.hpp"
#include "core/train/inference.hpp"
#include "core/train/method.hpp"
#include "core/train/vector_training.hpp"

#include <ATen/ops/cat.h>

namespace eigenscope::train {
namespace {

/// LP-FT. The probing comes before step 1, so the run's steps, batches and schedule are those of any other method.
class LinearProbing : public Method {
public:
    explicit LinearProbing(const MethodSetup& setup)
        : model_(setup.model), epochs_(spec::integer_of(setup.parameters, "probe_epochs")),
          rate_(spec::number_of(setup.parameters, "probe_learning_rate")), seed_(derive_seed(setup.seed, "probing")) {}

    double prepare(const Job& job, const Progress& progress) override {
        if (job.rows.empty()) {
            return 0;
        }
        const Stopwatch stopwatch;
        const auto& head = *model_.network().head;
        std::vector<at::Tensor> inputs;
        infer(
            model_, job.rows, {}, [&](const model::Output& output) { inputs.push_back(head.hidden(output.pooled)); },
            "Computing the frozen encoder's vectors", progress);

        auto settings = job.settings;
        settings.epochs = epochs_;
        settings.head_learning_rate = rate_;
        const auto probed = train_linear(
            {head.output.weight->value, head.output.bias != nullptr ? head.output.bias->value : at::Tensor()},
            at::cat(inputs),
            {settings, seed_, job.rows.size(), job.classes, job.labels, job.bias_log_probabilities, job.loss,
             &job.targets},
            model_.compute(), progress);
        head.output.weight->assign(probed.matrix);
        if (head.output.bias != nullptr) {
            head.output.bias->assign(probed.bias);
        }
        return stopwatch.seconds();
    }

private:
    const model::Model& model_;
    int epochs_;
    double rate_;
    std::uint64_t seed_;
};

} // namespace

std::unique_ptr<Method> make_linear_probing(const MethodSetup& setup) {
    return std::make_unique<LinearProbing>(setup);
}

} // namespace eigenscope::train

#endif
