#include "core/model/kernels/cpu/attention.hpp"

#include "core/model/kernels/cpu/small_matrix.hpp"

#include <cmath>

namespace eigenscope::model::cpu {
namespace {

/// One head of one row, which is one thread's task.
class HeadOfRow {
public:
    HeadOfRow(const Attention& attention, std::int64_t task)
        : row(attention.rows[task / attention.heads]), head_(task % attention.heads), stride_(attention.width),
          width_(attention.width / attention.heads) {}

    SmallMatrix read_by_query(Array array) const { return read(array, row.first_query, row.queries); }
    SmallMatrix read_by_key(Array array) const { return read(array, row.first_key, row.keys); }
    void write_by_query(const SmallMatrix& matrix, Array array) const {
        matrix.write(array, start_of(row.first_query), stride_);
    }
    void write_by_key(const SmallMatrix& matrix, Array array) const {
        matrix.write(array, start_of(row.first_key), stride_);
    }
    /// Among the row's shares, and so also in its mask.
    std::int64_t first_share_of(std::int64_t query) const { return (head_ * row.queries + query) * row.keys; }

    const Attention::Row& row;

private:
    std::int64_t start_of(std::int64_t token) const { return token * stride_ + head_ * width_; }

    SmallMatrix read(Array array, std::int64_t first_token, std::int64_t tokens) const {
        SmallMatrix matrix(tokens, width_);
        matrix.read(array, start_of(first_token), stride_);
        return matrix;
    }

    std::int64_t head_;
    std::int64_t stride_;
    std::int64_t width_;
};

/// The softmax of scale · scores over the first `seen`; the rest, up to `count`, become 0.
void softmax(float* scores, std::int64_t seen, std::int64_t count, float scale) {
    float highest = scores[0];
#pragma omp simd reduction(max : highest)
    for (std::int64_t key = 0; key < seen; ++key) {
        highest = scores[key] > highest ? scores[key] : highest;
    }
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (std::int64_t key = 0; key < seen; ++key) {
        scores[key] = exp_of_negative((scores[key] - highest) * scale);
        total += scores[key];
    }
    const float inverse = 1 / total;
    for (std::int64_t key = 0; key < seen; ++key) {
        scores[key] *= inverse;
    }
    std::fill(scores + seen, scores + count, 0.0F);
}

} // namespace

void Attention::forward(const Arrays& inputs, Array output, float* shares) const {
    for_each_task(instructions, std::ssize(rows) * heads, [&](std::int64_t task, auto lanes) {
        const HeadOfRow head(*this, task);
        const auto& row = head.row;
        const auto queries = head.read_by_query(inputs.query);
        const auto scores = head.read_by_key(inputs.key).transposed().after(queries.view(), row.queries, lanes);
        std::vector<float> factors(row.keys);
        for (std::int64_t query = 0; query < row.queries; ++query) {
            float* line = scores[query];
            softmax(line, causal ? query + 1 : row.keys, row.keys, scale);
            row.mask.draw(head.first_share_of(query), row.keys, factors.data());
            if (shares != nullptr) {
                float* kept = shares + row.first_share + head.first_share_of(query);
                for (std::int64_t key = 0; key < row.keys; ++key) {
                    kept[key] = factors[key] > 0 ? line[key] : -line[key];
                }
            }
            for (std::int64_t key = 0; key < row.keys; ++key) {
                line[key] *= factors[key];
            }
        }
        head.write_by_query(head.read_by_key(inputs.value).after(scores.view(), row.queries, lanes), output);
    });
}

void Attention::backward(const Arrays& inputs, const float* shares, Array gradient, const Arrays& gradients) const {
    for_each_task(instructions, std::ssize(rows) * heads, [&](std::int64_t task, auto lanes) {
        const HeadOfRow head(*this, task);
        const auto& row = head.row;
        const float factor = row.mask.factor_if_kept();
        const auto outer = head.read_by_query(gradient);
        // First by the dropped shares, and then, in place, by the scores.
        const auto slopes = head.read_by_key(inputs.value).transposed().after(outer.view(), row.queries, lanes);
        const SmallMatrix dropped(row.queries, row.keys);
        for (std::int64_t query = 0; query < row.queries; ++query) {
            const float* signed_shares = shares + row.first_share + head.first_share_of(query);
            float* kept = dropped[query];
            float* line = slopes[query];
            float total = 0;
#pragma omp simd reduction(+ : total)
            for (std::int64_t key = 0; key < row.keys; ++key) {
                kept[key] = signed_shares[key] < 0 ? 0 : signed_shares[key] * factor;
                line[key] *= kept[key];
                total += line[key];
            }
            for (std::int64_t key = 0; key < row.keys; ++key) {
                line[key] = scale * (line[key] - std::abs(signed_shares[key]) * total);
            }
        }
        head.write_by_key(outer.after(dropped.transposed_view(), row.keys, lanes), gradients.value);
        head.write_by_query(head.read_by_key(inputs.key).after(slopes.view(), row.queries, lanes), gradients.query);
        head.write_by_key(head.read_by_query(inputs.query).after(slopes.transposed_view(), row.keys, lanes),
                          gradients.key);
    });
}

} // namespace eigenscope::model::cpu
