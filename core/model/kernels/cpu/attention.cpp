#include "core/model/kernels/cpu/attention.hpp"

#include "core/model/kernels/cpu/small_matrix.hpp"

#include <cmath>

namespace eigenscope::model::cpu {
namespace {

/// Some neighbouring queries or keys, counted within their row.
struct TokenRange {
    std::int64_t first;
    std::int64_t count;
};

/// Some of a row's queries, and all the keys that they see.
struct Piece {
    TokenRange queries;
    TokenRange keys;
};

/// The softmax of scale · scores, in place.
void softmax(float* scores, std::int64_t count, float scale) {
    float highest = scores[0];
#pragma omp simd reduction(max : highest)
    for (std::int64_t key = 0; key < count; ++key) {
        highest = scores[key] > highest ? scores[key] : highest;
    }
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (std::int64_t key = 0; key < count; ++key) {
        scores[key] = exp_of_negative((scores[key] - highest) * scale);
        total += scores[key];
    }
    const float inverse = 1 / total;
    for (std::int64_t key = 0; key < count; ++key) {
        scores[key] *= inverse;
    }
}

/// One thread's task: one key and value head of one row, with the query heads that share it.
class HeadGroup {
public:
    HeadGroup(const Attention& attention, std::int64_t task)
        : row(attention.rows[task / attention.key_heads]),
          first_head(task % attention.key_heads * (attention.heads / attention.key_heads)),
          end_head(first_head + attention.heads / attention.key_heads), attention_(attention),
          key_head_(task % attention.key_heads), size_(attention.head_size) {}

    std::vector<Piece> pieces() const {
        constexpr std::int64_t piece_queries = 128;
        if (!row.is_long()) {
            return {{{0, row.queries}, {0, row.keys}}};
        }
        std::vector<Piece> all;
        for (std::int64_t first = 0; first < row.queries; first += piece_queries) {
            const auto count = std::min(piece_queries, row.queries - first);
            const auto first_key = seen_by(first).first;
            const auto last = seen_by(first + count - 1);
            all.push_back({{first, count}, {first_key, last.first + last.count - first_key}});
        }
        return all;
    }

    SmallMatrix read_by_query(Attention::Columns columns, std::int64_t head, TokenRange queries) const {
        SmallMatrix matrix(queries.count, size_);
        matrix.read(columns.array, query_start(columns, head, queries.first), columns.stride);
        return matrix;
    }
    SmallMatrix read_by_key(Attention::Columns columns, TokenRange keys) const {
        SmallMatrix matrix(keys.count, size_);
        matrix.read(columns.array, key_start(columns, keys.first), columns.stride);
        return matrix;
    }
    void write_by_query(const SmallMatrix& matrix, Attention::Columns columns, std::int64_t head,
                        TokenRange queries) const {
        matrix.write(columns.array, query_start(columns, head, queries.first), columns.stride);
    }
    void write_by_key(const SmallMatrix& matrix, Attention::Columns columns) const {
        matrix.write(columns.array, key_start(columns, 0), columns.stride);
    }

    /// Rotates each vector by its position's angles. With the `direction` −1, it rotates a gradient back.
    SmallMatrix rotated(SmallMatrix vectors, std::int64_t first_position, float direction = 1) const {
        const auto pairs = size_ / 2;
        for (std::int64_t token = 0; attention_.turns != nullptr && token < vectors.rows(); ++token) {
            const float* cosines = attention_.turns + (first_position + token) * size_;
            float* vector = vectors[token];
#pragma omp simd
            for (std::int64_t pair = 0; pair < pairs; ++pair) {
                const float sine = direction * cosines[pairs + pair];
                const float first = vector[pair];
                vector[pair] = first * cosines[pair] - vector[pairs + pair] * sine;
                vector[pairs + pair] = vector[pairs + pair] * cosines[pair] + first * sine;
            }
        }
        return vectors;
    }

    /// Turns a piece's scores into its shares after dropout. Unless `kept` is null, it receives the shares before
    /// dropout, with the dropped ones negated.
    void to_shares(const SmallMatrix& scores, std::int64_t head, const Piece& piece, float* kept) const {
        const auto count = piece.keys.count;
        std::vector<float> factors(count);
        for (std::int64_t index = 0; index < piece.queries.count; ++index) {
            const auto query = piece.queries.first + index;
            float* line = scores[index];
            if (attention_.distance_bias != nullptr) {
                const float* bias = attention_.distance_bias + first_distance(head, query, piece);
                for (std::int64_t key = 0; key < count; ++key) {
                    line[key] += bias[key] / attention_.scale;
                }
            }
            const auto seen = seen_by(query);
            float* first_seen = line + (seen.first - piece.keys.first);
            softmax(first_seen, seen.count, attention_.scale);
            std::fill(line, first_seen, 0.0F);
            std::fill(first_seen + seen.count, line + count, 0.0F);
            row.mask.draw((head * row.queries + query) * row.keys + piece.keys.first, count, factors.data());
            if (kept != nullptr) {
                for (std::int64_t key = 0; key < count; ++key) {
                    kept[index * count + key] = factors[key] > 0 ? line[key] : -line[key];
                }
            }
            for (std::int64_t key = 0; key < count; ++key) {
                line[key] *= factors[key];
            }
        }
    }

    std::int64_t position_of(std::int64_t query) const {
        return attention_.causal ? row.keys - row.queries + query : query;
    }
    /// The offset of this head's kept shares among those of all rows.
    std::int64_t first_share_of(std::int64_t head) const { return row.first_share + head * row.queries * row.keys; }
    /// Where the piece's first key lies in the distance bias.
    std::int64_t first_distance(std::int64_t head, std::int64_t query, const Piece& piece) const {
        return head * (2 * attention_.longest - 1) + attention_.longest - 1 + piece.keys.first - position_of(query);
    }

    const Attention::Row& row;
    const std::int64_t first_head;
    const std::int64_t end_head;

private:
    TokenRange seen_by(std::int64_t query) const {
        const auto position = position_of(query);
        const auto reach = attention_.window > 0 ? attention_.window : row.keys;
        const auto first = std::max<std::int64_t>(0, position + 1 - reach);
        return {first, std::min(row.keys, position + (attention_.causal ? 1 : reach)) - first};
    }
    std::int64_t query_start(Attention::Columns columns, std::int64_t head, std::int64_t query) const {
        return (row.first_query + query) * columns.stride + head * size_;
    }
    std::int64_t key_start(Attention::Columns columns, std::int64_t key) const {
        return (row.first_key + key) * columns.stride + key_head_ * size_;
    }

    const Attention& attention_;
    std::int64_t key_head_;
    std::int64_t size_;
};

/// Converts one query's gradient with respect to its shares after dropout into the gradient with respect to its scores,
/// and fills `dropped` with those shares.
void through_softmax(float* slopes, const float* signed_shares, float* dropped, std::int64_t count, float factor,
                     float scale) {
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (std::int64_t key = 0; key < count; ++key) {
        dropped[key] = signed_shares[key] < 0 ? 0 : signed_shares[key] * factor;
        slopes[key] *= dropped[key];
        total += slopes[key];
    }
    for (std::int64_t key = 0; key < count; ++key) {
        slopes[key] = scale * (slopes[key] - std::abs(signed_shares[key]) * total);
    }
}

} // namespace

void Attention::forward(const Arrays& inputs, Columns output, float* shares) const {
    for_each_task(instructions, std::ssize(rows) * key_heads, [&](std::int64_t task, auto lanes) {
        const HeadGroup group(*this, task);
        const bool keeps = shares != nullptr && !group.row.is_long();
        for (const auto& piece : group.pieces()) {
            const auto count = piece.queries.count;
            const auto keys = group.rotated(group.read_by_key(inputs.key, piece.keys), piece.keys.first).transposed();
            const auto values = group.read_by_key(inputs.value, piece.keys);
            for (auto head = group.first_head; head < group.end_head; ++head) {
                const auto queries = group.rotated(group.read_by_query(inputs.query, head, piece.queries),
                                                   group.position_of(piece.queries.first));
                const auto scores = keys.after(queries.view(), count, lanes);
                group.to_shares(scores, head, piece, keeps ? shares + group.first_share_of(head) : nullptr);
                group.write_by_query(values.after(scores.view(), count, lanes), output, head, piece.queries);
            }
        }
    });
}

void Attention::backward(const Arrays& inputs, const float* shares, Columns gradient, const Arrays& gradients,
                         float* bias_sums) const {
    for_each_task(instructions, std::ssize(rows) * key_heads, [&](std::int64_t task, auto lanes) {
        const HeadGroup group(*this, task);
        const auto& row = group.row;
        auto key_gradient = SmallMatrix::zeros(row.keys, head_size);
        auto value_gradient = SmallMatrix::zeros(row.keys, head_size);
        for (const auto& piece : group.pieces()) {
            const auto count = piece.queries.count;
            const auto seen = piece.keys.count;
            const auto position = group.position_of(piece.queries.first);
            const auto keys = group.rotated(group.read_by_key(inputs.key, piece.keys), piece.keys.first);
            const auto values = group.read_by_key(inputs.value, piece.keys).transposed();
            std::vector<float> computed(row.is_long() ? count * seen : 0);
            for (auto head = group.first_head; head < group.end_head; ++head) {
                const auto queries = group.rotated(group.read_by_query(inputs.query, head, piece.queries), position);
                if (row.is_long()) {
                    group.to_shares(keys.transposed().after(queries.view(), count, lanes), head, piece,
                                    computed.data());
                }
                const float* signed_shares = row.is_long() ? computed.data() : shares + group.first_share_of(head);
                const auto outer = group.read_by_query(gradient, head, piece.queries);
                const auto slopes = values.after(outer.view(), count, lanes);
                const SmallMatrix dropped(count, seen);
                for (std::int64_t index = 0; index < count; ++index) {
                    through_softmax(slopes[index], signed_shares + index * seen, dropped[index], seen,
                                    row.mask.factor_if_kept(), scale);
                    if (bias_sums != nullptr) {
                        float* sums = bias_sums + task / key_heads * heads * (2 * longest - 1) +
                                      group.first_distance(head, piece.queries.first + index, piece);
                        for (std::int64_t key = 0; key < seen; ++key) {
                            sums[key] += slopes[index][key] / scale;
                        }
                    }
                }
                value_gradient.add(outer.after(dropped.transposed_view(), seen, lanes), piece.keys.first);
                key_gradient.add(queries.after(slopes.transposed_view(), seen, lanes), piece.keys.first);
                group.write_by_query(group.rotated(keys.after(slopes.view(), count, lanes), position, -1),
                                     gradients.query, head, piece.queries);
            }
        }
        group.write_by_key(group.rotated(std::move(key_gradient), 0, -1), gradients.key);
        group.write_by_key(value_gradient, gradients.value);
    });
}

} // namespace eigenscope::model::cpu
