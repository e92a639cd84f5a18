#pragma once

#include "core/train/trainer.hpp"

#include <memory>

namespace eigenscope::model {
class Model;
}

namespace eigenscope::train {

/// A cache that one trainer leaves on its device for the next. It never changes the next trainer's results.
class DeviceCache {
public:
    /// One model's pre-trained weights. The CPU keeps them only once a second trainer asks for the same model.
    struct Weights;

    DeviceCache();
    ~DeviceCache();

    Weights& weights() { return *weights_; }

    /// Keeps a finished trainer's state, with its buffers and graphs, for a later setup that differs only in the seed.
    void keep_training(std::unique_ptr<Trainer::State> training);
    bool has_training() const { return training_ != nullptr; }
    void drop_training_unless_like(const TrainingSetup& setup);
    /// Returns null unless the kept state's setup differs from `setup` only in the seed.
    std::unique_ptr<Trainer::State> take_training_like(const TrainingSetup& setup);

private:
    std::unique_ptr<Weights> weights_;
    std::unique_ptr<Trainer::State> training_;
};

/// Whether the model's weights take at most a twentieth of its device's memory. A larger model is never cached.
bool has_room_to_keep(const model::Model& model);

} // namespace eigenscope::train
