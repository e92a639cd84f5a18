#pragma once

#include "core/model/kernels/cpu/array.hpp"
#include "core/model/kernels/cpu/instructions.hpp"

#include <span>

namespace eigenscope::model::cpu {

/// The order of the sum does not depend on the number of threads.
double sum_of_squares(Instructions instructions, std::span<const float> values);

/// One update's constants.
struct AdamW {
    /// The update's number, counted from 1.
    int step;
    double rate;
    double first_decay;
    double second_decay;
    double epsilon;
    double weight_decay;
    /// The factor that clips the gradient.
    double gradient_factor;

    struct Weight {
        std::span<float> values;
        const float* gradient;
        float* first_moment;
        float* second_moment;
        /// An optional rounded copy, which receives the new values too.
        Array rounded;
    };

    /// Clips, decays, updates and rounds in one pass over memory.
    void apply(Instructions instructions, const Weight& weight) const;
};

} // namespace eigenscope::model::cpu
