#pragma once

#include "core/spec/tensors.hpp"
#include "core/train/trainer.hpp"
#include "tests/model/reference_case.hpp"

#include <map>
#include <string>
#include <vector>

namespace eigenscope::test {

struct MemoryCheckpoint : spec::TensorSource, spec::TensorSink {
    std::map<std::string, spec::Shape> shapes;
    FloatArrays arrays;

    std::vector<std::string> names() const override;
    spec::Shape shape(const std::string& name) const override { return shapes.at(name); }
    void read(const std::string& name, std::span<float> values) const override;
    void write(const std::string& name, const spec::Shape& shape, std::span<const float> values) override;
};

/// While this object exists, a GPU sums in a fixed order, which tests that compare bits need.
class FixedOrder {
public:
    explicit FixedOrder(const std::string& device);
    ~FixedOrder();
    FixedOrder(const FixedOrder&) = delete;
    FixedOrder& operator=(const FixedOrder&) = delete;
};

/// One of the cases of reference/training.py.
ReferenceCase training_case(const std::string& name);

spec::TrainingSettings settings_of(const ReferenceCase& reference, const std::string& device,
                                   const spec::Values& changes = {});
/// Random log-probabilities that stand for a bias-only model's.
Matrix bias_of(const ReferenceCase& reference);

/// The case's setup in float32, with some training settings or method parameters changed.
train::TrainingSetup setup_of(const ReferenceCase& reference, const std::string& device,
                              const spec::Values& training = {}, const spec::Values& parameters = {});

/// Like `setup_of`, but the host draws the noise, as in the reference.
train::TrainingSetup reference_setup(const ReferenceCase& reference, const std::string& device,
                                     const std::string& precision);

/// Starts from the head and the method's weights that the reference drew.
void start_as_reference(train::Trainer& trainer, const train::TrainingSetup& setup, const ReferenceCase& reference);

/// Reads the updates as late as a run does.
std::vector<train::Update> update_to_end(train::Trainer& trainer);
/// Calls `update_to_end`, and then sets the weights to those that the run keeps.
std::vector<train::Update> finish(train::Trainer& trainer);
void expect_reference_updates(const std::vector<train::Update>& updates, const ReferenceCase& reference,
                              double tolerance);

MemoryCheckpoint weights_of(const train::Trainer& trainer);
MemoryCheckpoint resume_state_of(const train::Trainer& trainer);
/// The tiny BERT's first state, with an infinity that only its second unshuffled batch meets.
MemoryCheckpoint spoilt_for_second_batch(const train::TrainingSetup& setup);

} // namespace eigenscope::test
