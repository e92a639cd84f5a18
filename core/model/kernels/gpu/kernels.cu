// The fused kernels of a GPU, which NVRTC compiles when the engine starts. Every sum has a fixed order.
#include "core/model/kernels/gpu/arguments.hpp"

namespace eigenscope::model::gpu {
namespace {

__device__ float read(Array array, Index place) {
    return array.is_bfloat16 ? __uint_as_float(unsigned{static_cast<const unsigned short*>(array.data)[place]} << 16)
                             : static_cast<const float*>(array.data)[place];
}

/// Rounds to the nearest, and ties to even.
__device__ void write(Array array, Index place, float value) {
    if (!array.is_bfloat16) {
        static_cast<float*>(array.data)[place] = value;
        return;
    }
    constexpr unsigned infinity = 0x7f800000;
    constexpr unsigned quiet_nan = 0x7fc0;
    const unsigned bits = __float_as_uint(value);
    static_cast<unsigned short*>(array.data)[place] =
        (bits & 0x7fffffff) > infinity ? quiet_nan : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
}

__device__ float factor_at(const Mask& mask, Index place) {
    if (mask.threshold == 0) {
        return 1;
    }
    Bits bits = (mask.key != nullptr ? mask.seed ^ *mask.key : mask.seed) + (place / 2 + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    bits ^= bits >> 31;
    return static_cast<unsigned>(place % 2 == 0 ? bits : bits >> 32) >= mask.threshold ? mask.factor_if_kept : 0;
}

/// Calls `visit(slot, index)` for this thread's share of 0 to `count`, which one block covers.
template <typename Visit>
__device__ void for_own_values(Index count, Visit visit) {
#pragma unroll
    for (int slot = 0; slot < values_per_thread; ++slot) {
        if (const int index = slot * blockDim.x + threadIdx.x; index < count) {
            visit(slot, index);
        }
    }
}

/// Every thread of the block calls it, and gets the result.
__device__ float sum_over_block(float value) {
    __shared__ float of_warp[most_threads / warp_threads];
    for (int distance = warp_threads / 2; distance > 0; distance /= 2) {
        value += __shfl_xor_sync(~0U, value, distance);
    }
    __syncthreads();
    if (threadIdx.x % warp_threads == 0) {
        of_warp[threadIdx.x / warp_threads] = value;
    }
    __syncthreads();
    float sum = 0;
    for (unsigned warp = 0; warp < blockDim.x / warp_threads; ++warp) {
        sum += of_warp[warp];
    }
    return sum;
}

/// Sums over rows. A block takes one part's rows in 32 neighbouring columns, and its warps take the rows in turn.
class Column {
public:
    __device__ Column(Index rows, int width) : rows_(rows), width_(width) {
        const unsigned blocks_per_part = (width + warp_threads - 1) / warp_threads;
        part_ = blockIdx.x / blocks_per_part;
        index_ = blockIdx.x % blocks_per_part * warp_threads + threadIdx.x % warp_threads;
    }

    /// Goes through this thread's rows a few at a time, calling `load(slot, place)` on those and then `use(slot,
    /// place)`.
    template <typename Load, typename Use>
    __device__ void for_own_rows(Load load, Use use) const {
        const Index end = (part_ + 1) * part_rows < rows_ ? (part_ + 1) * part_rows : rows_;
        for (Index row = part_ * part_rows + threadIdx.x / warp_threads; row < end && index_ < width_;
             row += warps * values_per_thread) {
            for_rows_from(row, end, load);
            for_rows_from(row, end, use);
        }
    }

    /// Every thread of the block calls it. `sums` is parts × `count` × width, and `which` is below `count`.
    __device__ void write_sum(float own, float* sums, int which, int count) const {
        __shared__ float of_thread[most_threads];
        __syncthreads();
        of_thread[threadIdx.x] = own;
        __syncthreads();
        if (threadIdx.x < warp_threads && index_ < width_) {
            float sum = 0;
            for (int warp = 0; warp < warps; ++warp) {
                sum += of_thread[warp * warp_threads + threadIdx.x];
            }
            sums[(part_ * count + which) * width_ + index_] = sum;
        }
    }

    __device__ int index() const { return index_; }

private:
    static constexpr int warps = most_threads / warp_threads;

    template <typename Visit>
    __device__ void for_rows_from(Index first, Index end, Visit visit) const {
#pragma unroll
        for (int slot = 0; slot < values_per_thread; ++slot) {
            if (const Index row = first + slot * warps; row < end) {
                visit(slot, row * width_ + index_);
            }
        }
    }

    Index rows_;
    int width_;
    Index part_;
    int index_;
};

__device__ float normal_cumulative(float x) {
    return 0.5F * (1 + erff(x * 0.707106781F));
}

} // namespace

/// Each block takes one row.
extern "C" __global__ __launch_bounds__(most_threads) void norm_forward(Norm norm) {
    const Index start = Index{blockIdx.x} * norm.width;
    float values[values_per_thread] = {};
    float sum = 0;
    for_own_values(norm.width, [&](int slot, int column) {
        values[slot] = read(norm.input, start + column);
        if (norm.product.data != nullptr) {
            const float bias = norm.bias != nullptr ? norm.bias[column] : 0;
            values[slot] += (read(norm.product, start + column) + bias) * factor_at(norm.mask, start + column);
        }
        sum += values[slot];
    });
    const float mean = norm.centres ? sum_over_block(sum) / norm.width : 0;
    float squares = 0;
    for_own_values(norm.width, [&](int slot, int /*column*/) {
        values[slot] -= mean;
        squares += values[slot] * values[slot];
    });
    const float inverse = 1 / sqrtf(sum_over_block(squares) / norm.width + norm.epsilon);
    // Squares that overflow would otherwise make a row of zeros, and hide that training has diverged.
    constexpr unsigned quiet_nan = 0x7fc00000;
    const float inverse_deviation = inverse > 0 ? inverse : __uint_as_float(quiet_nan);
    float outputs[values_per_thread] = {};
    for_own_values(norm.width, [&](int slot, int column) {
        values[slot] *= inverse_deviation;
        outputs[slot] = values[slot] * norm.gain[column] + (norm.shift != nullptr ? norm.shift[column] : 0);
    });
    for_own_values(norm.width, [&](int slot, int column) {
        write(norm.output, start + column, outputs[slot]);
        if (norm.normalised != nullptr) {
            norm.normalised[start + column] = values[slot];
        }
    });
    if (norm.inverse_deviations != nullptr && threadIdx.x == 0) {
        norm.inverse_deviations[blockIdx.x] = inverse_deviation;
    }
}

/// Each block takes one row.
extern "C" __global__ __launch_bounds__(most_threads) void norm_backward(Norm norm) {
    const Index start = Index{blockIdx.x} * norm.width;
    const float inverse_deviation = norm.inverse_deviations[blockIdx.x];
    float slopes[values_per_thread] = {};
    float normalised[values_per_thread] = {};
    float sum = 0;
    float product = 0;
    for_own_values(norm.width, [&](int slot, int column) {
        slopes[slot] = read(norm.output_gradient, start + column) * norm.gain[column];
        normalised[slot] = norm.normalised[start + column];
        sum += slopes[slot];
        product += slopes[slot] * normalised[slot];
    });
    const float mean = norm.centres ? sum_over_block(sum) / norm.width : 0;
    const float along = sum_over_block(product) / norm.width;
    for_own_values(norm.width, [&](int slot, int column) {
        const float slope = inverse_deviation * (slopes[slot] - mean - normalised[slot] * along);
        write(norm.input_gradient, start + column, slope);
        if (norm.product_gradient.data != nullptr) {
            write(norm.product_gradient, start + column, slope * factor_at(norm.mask, start + column));
        }
    });
}

/// Sums the gradients over rows, with the blocks laid out by `Column`. It runs after `norm_backward`.
extern "C" __global__ __launch_bounds__(most_threads) void norm_sums(Norm norm) {
    const Column column(norm.rows, norm.width);
    float slopes[values_per_thread] = {};
    float normalised[values_per_thread] = {};
    float input_slopes[values_per_thread] = {};
    float of_bias = 0;
    float of_gain = 0;
    float of_shift = 0;
    column.for_own_rows(
        [&](int slot, Index place) {
            slopes[slot] = read(norm.output_gradient, place);
            normalised[slot] = norm.normalised[place];
            input_slopes[slot] = norm.bias != nullptr ? read(norm.input_gradient, place) : 0;
        },
        [&](int slot, Index place) {
            of_bias += input_slopes[slot] * factor_at(norm.mask, place);
            of_gain += slopes[slot] * normalised[slot];
            of_shift += slopes[slot];
        });
    column.write_sum(of_bias, norm.sums, 0, 3);
    column.write_sum(of_gain, norm.sums, 1, 3);
    column.write_sum(of_shift, norm.sums, 2, 3);
}

/// Each block takes `values_per_block` values of a row.
extern "C" __global__ void gelu_forward(Gelu gelu) {
    const unsigned blocks_per_row = (gelu.width + values_per_block - 1) / values_per_block;
    const int first = blockIdx.x % blocks_per_row * values_per_block;
    const Index start = Index{blockIdx.x / blocks_per_row} * gelu.width + first;
    float values[values_per_thread] = {};
    for_own_values(gelu.width - first, [&](int slot, int index) {
        values[slot] = read(gelu.product, start + index) + gelu.bias[first + index];
    });
    for_own_values(gelu.width - first, [&](int slot, int index) {
        write(gelu.output, start + index, values[slot] * normal_cumulative(values[slot]));
    });
}

/// The blocks are laid out by `Column`.
extern "C" __global__ __launch_bounds__(most_threads) void gelu_backward(Gelu gelu) {
    const Column column(gelu.rows, gelu.width);
    float values[values_per_thread] = {};
    float slopes[values_per_thread] = {};
    float sum = 0;
    column.for_own_rows(
        [&](int slot, Index place) {
            values[slot] = read(gelu.product, place) + gelu.bias[column.index()];
            slopes[slot] = read(gelu.output_gradient, place);
        },
        [&](int slot, Index place) {
            const float x = values[slot];
            const float slope = slopes[slot] * (normal_cumulative(x) + x * 0.398942280F * expf(-0.5F * x * x));
            write(gelu.product_gradient, place, slope);
            sum += slope;
        });
    column.write_sum(sum, gelu.sums, 0, 1);
}

/// Each block takes `values_per_block` values of a weight, and clips, updates and rounds them in one pass over memory.
extern "C" __global__ void adamw(AdamW update) {
    if (*update.halted != 0) {
        return;
    }
    int number = 0;
    for (int stride = AdamW::most_weights / 2; stride > 0; stride /= 2) {
        const int later = number + stride;
        number = later < update.weight_count && update.first_blocks[later] <= blockIdx.x ? later : number;
    }
    const AdamW::Weight weight = update.weights[number];
    const Index start = Index{blockIdx.x - update.first_blocks[number]} * values_per_block;
    float values[values_per_thread] = {};
    float gradients[values_per_thread] = {};
    float firsts[values_per_thread] = {};
    float seconds[values_per_thread] = {};
    for_own_values(weight.count - start, [&](int slot, int index) {
        values[slot] = weight.values[start + index];
        gradients[slot] = weight.gradient[start + index];
        firsts[slot] = weight.first_moment[start + index];
        seconds[slot] = weight.second_moment[start + index];
    });
    // 1 − βᵗ, in a form that keeps its digits in float32.
    const float first_correction = -expm1f(*update.step * log1pf(-update.first_share));
    const float second_correction = -expm1f(*update.step * log1pf(-update.second_share));
    const float rate = weight.peak_rate * *update.rate_share;
    const float stride = rate / first_correction;
    const float root_factor = 1 / sqrtf(second_correction);
    const float gradient_factor = 1 / *update.divisor;
    for_own_values(weight.count - start, [&](int slot, int index) {
        const float gradient = gradients[slot] * gradient_factor;
        const float first = firsts[slot] + update.first_share * (gradient - firsts[slot]);
        const float second = seconds[slot] + update.second_share * (gradient * gradient - seconds[slot]);
        const float value = (1 - rate * weight.weight_decay) * values[slot] -
                            stride * first / (sqrtf(second) * root_factor + update.epsilon);
        weight.first_moment[start + index] = first;
        weight.second_moment[start + index] = second;
        weight.values[start + index] = value;
        if (weight.rounded != nullptr) {
            write({weight.rounded, /*is_bfloat16=*/true}, start + index, value);
        }
    });
}

} // namespace eigenscope::model::gpu
