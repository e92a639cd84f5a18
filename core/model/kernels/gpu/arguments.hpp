#pragma once

// The arguments of the kernels of kernels.cu. NVRTC compiles this file too, and has no standard headers.
namespace eigenscope::model::gpu {

using Index = long long;
using Bits = unsigned long long;

constexpr int warp_threads = 32;
constexpr int most_threads = 1024;
/// A thread starts loading this many values before it waits for the first.
constexpr int values_per_thread = 4;
/// The number of threads in a block, for elementwise kernels.
constexpr int usual_threads = 256;
constexpr int values_per_block = usual_threads * values_per_thread;
/// A kernel that sums over rows gives one partial sum for each part of this many rows.
constexpr int part_rows = 512;

/// Contiguous float32 or bfloat16 values.
struct Array {
    void* data;
    bool is_bfloat16;
};

/// The same mask as a cpu::Mask with the seed `seed` xor `*key`. A graph fixes `seed`, but `*key` can change.
struct Mask {
    /// The key may be null.
    const Bits* key;
    Bits seed;
    /// A value is dropped if its 32-bit draw is below this threshold.
    unsigned threshold;
    float factor_if_kept;
};

/// The norm of each row of input + dropout(product + bias).
struct Norm {
    Index rows;
    /// The width is at most most_threads · values_per_thread.
    int width;
    /// Whether each row's mean is subtracted, which is false for an RMS norm.
    bool centres;
    float epsilon;
    Array input;
    /// These three may be null. Without a product, the bias must be null too.
    Array product;
    const float* bias;
    const float* shift;
    Mask mask;
    const float* gain;
    Array output;
    /// These are kept for the backward pass, and are null if none follows.
    float* normalised;
    float* inverse_deviations;

    Array output_gradient;
    Array input_gradient;
    Array product_gradient;
    /// parts × 3 × width: the gradients of the bias, the gain and the shift.
    float* sums;
};

/// GELU of product + bias.
struct Gelu {
    Index rows;
    int width;
    Array product;
    const float* bias;
    Array output;

    Array output_gradient;
    Array product_gradient;
    /// parts × width: the gradient of the bias.
    float* sums;
};

/// One update of several weights, all in float32.
struct AdamW {
    struct Weight {
        float* values;
        const float* gradient;
        float* first_moment;
        float* second_moment;
        /// The weight's bfloat16 copy, which may be null.
        void* rounded;
        Index count;
        float peak_rate;
        float weight_decay;
    };

    /// A kernel's arguments are limited to 4 KB.
    static constexpr int most_weights = 64;

    Weight weights[most_weights];
    /// Where each weight's blocks of threads begin.
    unsigned first_blocks[most_weights];
    int weight_count;
    /// One minus the moments' rates of decay.
    float first_share;
    float second_share;
    float epsilon;
    /// Device pointers to this update's number, its share of the peak rate, and the divisor of the gradient.
    const float* step;
    const float* rate_share;
    const float* divisor;
    /// The update is skipped unless this value is 0.
    const float* halted;
};

} // namespace eigenscope::model::gpu
