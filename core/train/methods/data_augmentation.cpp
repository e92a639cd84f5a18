#include "core/train/method.hpp"
#include "core/train/methods/noisy_pass.hpp"

namespace eigenscope::train {
namespace {

/// The penalty is the task's loss on a second pass with noisy word vectors.
class DataAugmentation : public Method {
public:
    explicit DataAugmentation(const MethodSetup& setup)
        : Method({.penalty = spec::number_of(setup.parameters, "lambda")}), noisy_(setup),
          embeds_(!setup.model.network().head) {}

    bool needs_whole_batch() const override { return embeds_; }

    std::vector<at::Tensor> host_inputs(const MicroBatch& batch) const override { return noisy_.host_inputs(batch); }

    at::Tensor penalty(const MicroBatch& batch, const TaskOutput& /*output*/) override {
        return batch.task->loss(batch, noisy_.predictions(batch, *this, /*fixed_words=*/false));
    }

private:
    NoisyPass noisy_;
    bool embeds_;
};

} // namespace

std::unique_ptr<Method> make_data_augmentation(const MethodSetup& setup) {
    return std::make_unique<DataAugmentation>(setup);
}

} // namespace eigenscope::train
