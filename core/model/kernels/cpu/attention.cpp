#include "core/model/kernels/cpu/attention.hpp"

#include "core/model/kernels/cpu/distributions.hpp"
#include "core/model/kernels/cpu/loops.hpp"
#include "core/model/kernels/cpu/product.hpp"
#include "core/model/kernels/cpu/scratch.hpp"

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

/// What one thread computes in. The first four are queries × padded keys, and the rest are tokens × head_size.
struct Workspace {
    Scratch scores;
    Scratch factors;
    Scratch signed_shares;
    Scratch slopes;
    Scratch queries;
    Scratch keys;
    Scratch query_gradient;
    Scratch key_gradient;
    Scratch value_gradient;
};

Workspace& own_workspace() {
    thread_local Workspace workspace;
    return workspace;
}

/// Replaces the scores in `seen` by the softmax of scale · scores, and the others by 0. `count` is padded.
template <typename All>
void softmax(All lanes, float* scores, std::int64_t count, TokenRange seen, float scale) {
    using Floats = typename All::Floats;
    const auto larger = [](Floats one, Floats other) -> Floats { return if_below(other, one, one, other); };
    const auto seen_score = [&](std::int64_t key) -> Floats {
        const auto places = lanes.numbered(static_cast<std::uint32_t>(key - seen.first));
        return if_below(places, static_cast<std::uint32_t>(seen.count), lanes.read(scores + key), -INFINITY);
    };
    Floats highest = seen_score(0);
    for (std::int64_t key = All::count; key < count; key += All::count) {
        highest = larger(highest, seen_score(key));
    }
    highest = lanes.across(highest, larger);
    Floats total{};
    for (std::int64_t key = 0; key < count; key += All::count) {
        const Floats powers = exp_of_negative((seen_score(key) - highest) * scale);
        lanes.write(scores + key, powers);
        total += powers;
    }
    const float inverse = 1 / lanes.sum(total);
    for (std::int64_t key = 0; key < count; key += All::count) {
        lanes.write(scores + key, lanes.read(scores + key) * inverse);
    }
}

/// One thread's task: one key and value head of one row, with the query heads that share it.
template <typename All>
class HeadGroup {
public:
    HeadGroup(const Attention& attention, const Attention::Arrays& inputs, std::int64_t task)
        : attention_(attention), inputs_(inputs), row_number_(task / attention.key_heads),
          row_(attention.rows[row_number_]), key_head_(task % attention.key_heads), size_(attention.head_size) {}

    void forward(Attention::Columns output, float* shares) {
        for_each_piece([&](std::int64_t head, const Piece& piece, const MatrixView& keys) {
            find_shares(head, piece, queries_of(head, piece), keys, kept_of(shares, head, piece));
            multiply(own_.scores.view(), by_key(inputs_.value, piece.keys), by_query(output, head, piece.queries));
        });
    }

    void backward(float* shares, Attention::Columns gradient, const Attention::Arrays& gradients, float* bias_sums) {
        // The padding of a piece's keys adds zeros to the rows that follow.
        own_.key_gradient.resize_to_zeros(row_.keys + padding_unit, size_);
        own_.value_gradient.resize_to_zeros(row_.keys + padding_unit, size_);
        for_each_piece([&](std::int64_t head, const Piece& piece, const MatrixView& keys) {
            const auto count = piece.queries.count;
            const auto width = rounded_up(piece.keys.count, padding_unit);
            const auto queries = queries_of(head, piece);
            auto kept = kept_of(shares, head, piece);
            if (row_.is_long()) {
                own_.signed_shares.resize(count, width);
                kept = own_.signed_shares.view();
                find_shares(head, piece, queries, keys, kept);
            }
            const auto outer = by_query(gradient, head, piece.queries);
            own_.slopes.resize(count, width);
            multiply(outer, by_key(inputs_.value, piece.keys).transposed(), own_.slopes.view());
            through_softmax(head, piece, kept, bias_sums);
            const auto add_to = [&](const Scratch& sums, const Scratch& left, const MatrixView& right) {
                multiply(left.view().transposed(), right, sums.view().some_rows(piece.keys.first, width), true);
            };
            add_to(own_.value_gradient, own_.scores, outer);
            add_to(own_.key_gradient, own_.slopes, queries);
            own_.query_gradient.resize(count, size_);
            multiply(own_.slopes.view(), keys, own_.query_gradient.view());
            rotate(own_.query_gradient, count, position_of(piece.queries.first), -1);
            store(own_.query_gradient, by_query(gradients.query, head, piece.queries));
        });
        rotate(own_.key_gradient, row_.keys, 0, -1);
        store(own_.key_gradient, by_key(gradients.key, {0, row_.keys}));
        store(own_.value_gradient, by_key(gradients.value, {0, row_.keys}));
    }

private:
    /// Calls `visit(head, piece, keys)`. A piece's scores stay in the cache, and leave out the keys that it cannot see.
    template <typename Visit>
    void for_each_piece(const Visit& visit) {
        constexpr std::int64_t piece_queries = 96;
        const auto sharing = attention_.heads / attention_.key_heads;
        const auto keys = rotated(by_key(inputs_.key, {0, row_.keys}), 0, own_.keys);
        for (std::int64_t first = 0; first < row_.queries; first += piece_queries) {
            const auto count = std::min(piece_queries, row_.queries - first);
            const auto first_key = seen_by(first).first;
            const auto last = seen_by(first + count - 1);
            const Piece piece{{first, count}, {first_key, last.first + last.count - first_key}};
            for (auto head = key_head_ * sharing; head < (key_head_ + 1) * sharing; ++head) {
                visit(head, piece, keys.some_rows(first_key, piece.keys.count));
            }
        }
    }

    /// Leaves the piece's shares after dropout in `scores`. Unless `kept` has no memory, it receives the shares before
    /// dropout, with the dropped ones negated.
    void find_shares(std::int64_t head, const Piece& piece, const MatrixView& queries, const MatrixView& keys,
                     const MatrixView& kept) {
        const auto count = piece.keys.count;
        const auto width = rounded_up(count, padding_unit);
        own_.scores.resize(piece.queries.count, width);
        own_.factors.resize(1, width);
        multiply(queries, keys.transposed(), own_.scores.view());
        for (std::int64_t index = 0; index < piece.queries.count; ++index) {
            const auto query = piece.queries.first + index;
            float* line = own_.scores[index];
            if (attention_.distance_bias != nullptr) {
                const float* bias = attention_.distance_bias + first_distance(head, query, piece);
                const float scale = attention_.scale;
                std::transform(line, line + count, bias, line,
                               [=](float own, float term) { return own + term / scale; });
            }
            const auto seen = seen_by(query);
            softmax(All(), line, width, {seen.first - piece.keys.first, seen.count}, attention_.scale);
            if (kept.array.data == nullptr && row_.mask.rate == 0) {
                continue;
            }
            float* factors = own_.factors[0];
            row_.mask.draw((head * row_.queries + query) * row_.keys + piece.keys.first, width, factors);
            All::for_each(width, [&](auto lanes, std::int64_t key) {
                const auto shares = lanes.read(line + key);
                if (kept.array.data != nullptr) {
                    lanes.write(kept.array, index * kept.stride + key,
                                if_below(lanes.read(factors + key), 1.0F, -shares, shares));
                }
                lanes.write(line + key, shares * lanes.read(factors + key));
            });
        }
    }

    /// Turns `slopes` from the gradient with respect to the shares after dropout into that with respect to the scores,
    /// and fills `scores` with those shares.
    void through_softmax(std::int64_t head, const Piece& piece, const MatrixView& kept, float* bias_sums) {
        const auto width = rounded_up(piece.keys.count, padding_unit);
        const float factor = row_.mask.factor_if_kept();
        const float scale = attention_.scale;
        own_.scores.resize(piece.queries.count, width);
        for (std::int64_t index = 0; index < piece.queries.count; ++index) {
            float* dropped = own_.scores[index];
            float* slopes = own_.slopes[index];
            const float total = All::sum_over(width, [&](auto lanes, std::int64_t key) {
                const auto shares = lanes.read(kept.array, index * kept.stride + key);
                lanes.write(dropped + key, if_below(shares, 0.0F, 0.0F, shares * factor));
                lanes.write(slopes + key, lanes.read(slopes + key) * lanes.read(dropped + key));
                return lanes.read(slopes + key);
            });
            All::for_each(width, [&](auto lanes, std::int64_t key) {
                const auto shares = magnitude(lanes.read(kept.array, index * kept.stride + key));
                lanes.write(slopes + key, scale * (lanes.read(slopes + key) - shares * total));
            });
            if (bias_sums != nullptr) {
                float* sums = bias_sums + row_number_ * attention_.heads * (2 * attention_.longest - 1) +
                              first_distance(head, piece.queries.first + index, piece);
                std::transform(sums, sums + piece.keys.count, slopes, sums,
                               [=](float sum, float slope) { return sum + slope / scale; });
            }
        }
    }

    void multiply(const MatrixView& left, const MatrixView& right, const MatrixView& result, bool adds = false) const {
        Product{attention_.instructions, left, right, result, nullptr, adds}.on_this_thread();
    }
    static void store(const Scratch& values, const MatrixView& target) {
        for (std::int64_t token = 0; token < target.rows; ++token) {
            All::copy({values[token]}, target.array.from(token * target.stride), target.columns);
        }
    }

    /// Rotates each vector by its position's angles. With the `direction` −1, it rotates a gradient back.
    void rotate(const Scratch& vectors, std::int64_t count, std::int64_t first_position, float direction) const {
        const auto pairs = size_ / 2;
        for (std::int64_t token = 0; attention_.turns != nullptr && token < count; ++token) {
            const float* cosines = attention_.turns + (first_position + token) * size_;
            float* vector = vectors[token];
            All::for_each(pairs, [&](auto lanes, std::int64_t pair) {
                const auto cosine = lanes.read(cosines + pair);
                const auto sine = direction * lanes.read(cosines + pairs + pair);
                const auto first = lanes.read(vector + pair);
                const auto second = lanes.read(vector + pairs + pair);
                lanes.write(vector + pair, first * cosine - second * sine);
                lanes.write(vector + pairs + pair, second * cosine + first * sine);
            });
        }
    }
    /// Without rotary positions, this returns the vectors themselves.
    MatrixView rotated(const MatrixView& vectors, std::int64_t first_position, Scratch& copy) const {
        if (attention_.turns == nullptr) {
            return vectors;
        }
        copy.resize(vectors.rows, size_);
        for (std::int64_t token = 0; token < vectors.rows; ++token) {
            All::copy(vectors.array.from(token * vectors.stride), {copy[token]}, size_);
        }
        rotate(copy, vectors.rows, first_position, 1);
        return copy.view();
    }

    MatrixView queries_of(std::int64_t head, const Piece& piece) {
        return rotated(by_query(inputs_.query, head, piece.queries), position_of(piece.queries.first), own_.queries);
    }
    MatrixView by_query(Attention::Columns columns, std::int64_t head, TokenRange queries) const {
        const auto start = (row_.first_query + queries.first) * columns.stride + head * size_;
        return {columns.array.from(start), queries.count, size_, columns.stride};
    }
    MatrixView by_key(Attention::Columns columns, TokenRange keys) const {
        const auto start = (row_.first_key + keys.first) * columns.stride + key_head_ * size_;
        return {columns.array.from(start), keys.count, size_, columns.stride};
    }
    /// Where the piece's shares are kept for the backward pass, which is nowhere for a long row.
    MatrixView kept_of(float* shares, std::int64_t head, const Piece& piece) const {
        if (shares == nullptr || row_.is_long()) {
            return {};
        }
        const auto stride = row_.padded_keys();
        return {{shares + row_.first_share + (head * row_.queries + piece.queries.first) * stride},
                piece.queries.count,
                piece.keys.count,
                stride};
    }

    std::int64_t position_of(std::int64_t query) const {
        return attention_.causal ? row_.keys - row_.queries + query : query;
    }
    /// Where the piece's first key lies in the distance bias.
    std::int64_t first_distance(std::int64_t head, std::int64_t query, const Piece& piece) const {
        return head * (2 * attention_.longest - 1) + attention_.longest - 1 + piece.keys.first - position_of(query);
    }
    TokenRange seen_by(std::int64_t query) const {
        const auto position = position_of(query);
        const auto reach = attention_.window > 0 ? attention_.window : row_.keys;
        const auto first = std::max<std::int64_t>(0, position + 1 - reach);
        return {first, std::min(row_.keys, position + (attention_.causal ? 1 : reach)) - first};
    }

    const Attention& attention_;
    const Attention::Arrays& inputs_;
    std::int64_t row_number_;
    const Attention::Row& row_;
    std::int64_t key_head_;
    std::int64_t size_;
    Workspace& own_ = own_workspace();
};

} // namespace

void Attention::forward(const Arrays& inputs, Columns output, float* shares) const {
    for_each_task(instructions, std::ssize(rows) * key_heads, [&]<typename All>(std::int64_t task, All /*lanes*/) {
        HeadGroup<All>(*this, inputs, task).forward(output, shares);
    });
}

void Attention::backward(const Arrays& inputs, float* shares, Columns gradient, const Arrays& gradients,
                         float* bias_sums) const {
    for_each_task(instructions, std::ssize(rows) * key_heads, [&]<typename All>(std::int64_t task, All /*lanes*/) {
        HeadGroup<All>(*this, inputs, task).backward(shares, gradient, gradients, bias_sums);
    });
}

} // namespace eigenscope::model::cpu
