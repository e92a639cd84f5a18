#pragma once

#include <memory>

namespace eigenscope::train {

/// One model's pre-trained weights, left on its device for the next trainer. They are kept once a second trainer asks
/// for the same, and only if they take at most a twentieth of the device's memory.
class KeptWeights {
public:
    struct State;

    KeptWeights();
    ~KeptWeights();

    State& state() { return *state_; }

private:
    std::unique_ptr<State> state_;
};

} // namespace eigenscope::train
