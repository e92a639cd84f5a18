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

    double prepare(const TrainingSetup& setup, const Progress& progress) override {
        if (setup.texts.empty()) {
            return 0;
        }
        const Stopwatch stopwatch;
        const auto& head = *model_.network().head;
        std::vector<at::Tensor> inputs;
        infer(
            model_, setup.texts, {}, [&](const model::Output& output) { inputs.push_back(head.hidden(output.pooled)); },
            "Computing the frozen encoder's vectors", progress);

        auto settings = setup.settings;
        settings.epochs = epochs_;
        settings.head_learning_rate = rate_;
        const auto probed = train_linear(
            {head.output.weight->value, head.output.bias != nullptr ? head.output.bias->value : at::Tensor()},
            at::cat(inputs),
            {*setup.task, settings, seed_, setup.rows(), setup.classes, setup.labels, setup.bias_log_probabilities},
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
