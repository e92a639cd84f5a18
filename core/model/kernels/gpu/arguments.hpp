#pragma once

// What the host hands to the kernels of kernels.cu. NVRTC compiles this too, and has no standard headers.
namespace eigenscope::model::gpu {

using Index = long long;
using Bits = unsigned long long;

constexpr int warp_threads = 32;
constexpr int most_threads = 1024;
/// A thread asks for this many values before it waits for the first.
constexpr int values_per_thread = 4;
/// In kernels that take their values in any order.
constexpr int usual_threads = 256;
constexpr int values_per_block = usual_threads * values_per_thread;
/// A kernel that sums over rows gives one sum for each part of so many.
constexpr int part_rows = 512;

/// Contiguous float32 or bfloat16 values.
struct Array {
    void* data;
    bool is_bfloat16;
};

/// As cpu::Mask, whose seed is `seed` xor what `key` points to. A graph fixes the first and can renew the second.
struct Mask {
    /// May be null.
    const Bits* key;
    Bits seed;
    /// A draw below it drops its value.
    unsigned threshold;
    float factor_if_kept;
};

/// The norm of each row of input + dropout(product + bias).
struct Norm {
    Index rows;
    /// At most most_threads · values_per_thread.
    int width;
    /// False for an RMS norm.
    bool centres;
    float epsilon;
    Array input;
    /// These three may be null, the bias only with the product.
    Array product;
    const float* bias;
    const float* shift;
    Mask mask;
    const float* gain;
    Array output;
    /// What the backward pass needs; null if none follows.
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
        /// The bfloat16 copy; may be null.
        void* rounded;
        Index count;
        float peak_rate;
        float weight_decay;
    };

    /// A kernel's arguments may take 4 KB.
    static constexpr int most_weights = 64;

    Weight weights[most_weights];
    /// Where each weight's blocks of threads begin.
    unsigned first_blocks[most_weights];
    int weight_count;
    /// One minus the moments' rates of decay.
    float first_share;
    float second_share;
    float epsilon;
    /// On the device: this update's number, its share of the peak rate, and what divides the gradient.
    const float* step;
    const float* rate_share;
    const float* divisor;
    /// Unless it is 0, nothing changes.
    const float* halted;
};

} // namespace eigenscope::model::gpu
