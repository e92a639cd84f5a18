#pragma once

#include "core/train/trainer.hpp"

#include <memory>

namespace eigenscope::model {
class Model;
}

namespace eigenscope::train {

/// What one trainer leaves on its device for the next, whose results are those that it would have had without.
class Kept {
public:
    /// One model's pre-trained weights. The CPU keeps them only once a second trainer asks for the same.
    struct Weights;

    Kept();
    ~Kept();

    Weights& weights() { return *weights_; }

    /// A finished training with its buffers and graphs. It serves a job that differs from its own in the seed alone.
    void keep_training(std::unique_ptr<Trainer::State> training);
    bool has_training() const { return training_ != nullptr; }
    void drop_training_unless_like(const TrainingSetup& setup);
    /// Null if there is none.
    std::unique_ptr<Trainer::State> take_training_like(const TrainingSetup& setup);

private:
    std::unique_ptr<Weights> weights_;
    std::unique_ptr<Trainer::State> training_;
};

/// Whether the model's weights take at most a twentieth of its device's memory. Nothing of a larger one is kept.
bool has_room_to_keep(const model::Model& model);

} // namespace eigenscope::train
