#pragma once

#include "core/model/kernels/cpu/array.hpp"
#include "core/model/kernels/cpu/instructions.hpp"

#include <span>

namespace eigenscope::model::cpu {

/// Summed in an order that does not depend on the number of threads.
double sum_of_squares(Instructions instructions, std::span<const float> values);

/// One update's constants.
struct AdamW {
    /// Counts from 1.
    int step;
    double rate;
    double first_decay;
    double second_decay;
    double epsilon;
    double weight_decay;
    /// Multiplies the gradient, to clip it.
    double gradient_factor;

    struct Weight {
        std::span<float> values;
        const float* gradient;
        float* first_moment;
        float* second_moment;
        /// Optional: receives the new values too.
        Array rounded;
    };

    /// Clips, decays, updates and rounds in one pass over memory.
    void apply(Instructions instructions, const Weight& weight) const;
};

} // namespace eigenscope::model::cpu
