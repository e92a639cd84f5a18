#include "core/model/embeddings.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/embedding.h>

#include <algorithm>

namespace eigenscope::model {
namespace {

constexpr std::int64_t no_row = -1;

/// The row `fixed` gets no gradient.
at::Tensor look_up(const Weight& table, std::vector<std::int64_t> rows, std::int64_t fixed, const Compute& compute) {
    if (!table.live_value.defined() || !at::GradMode::is_enabled()) {
        return at::embedding(table.value, compute.indices(rows), fixed);
    }
    const auto live_row = [&](std::int64_t row) {
        const auto found = std::ranges::lower_bound(table.live_rows, row);
        return found != table.live_rows.end() && *found == row ? found - table.live_rows.begin() : no_row;
    };
    std::ranges::transform(rows, rows.begin(), live_row);
    return at::embedding(table.live_value, compute.indices(rows), live_row(fixed));
}

at::Tensor word_vectors(const Embeddings& embeddings, std::span<const spec::Tokens> rows, const Compute& compute) {
    std::vector<std::int64_t> ids;
    for (const auto& row : rows) {
        ids.insert(ids.end(), row.ids.begin(), row.ids.end());
    }
    const auto vectors = look_up(*embeddings.words, std::move(ids), embeddings.pad_id, compute);
    return embeddings.word_scale == 1 ? vectors : vectors.mul(embeddings.word_scale);
}

at::Tensor after_prompt(const at::Tensor& prompt, const at::Tensor& words, std::span<const spec::Tokens> rows) {
    std::vector<at::Tensor> pieces;
    std::int64_t start = 0;
    for (const auto& row : rows) {
        pieces.insert(pieces.end(), {prompt, words.narrow(0, start, std::ssize(row.ids))});
        start += std::ssize(row.ids);
    }
    return at::cat(pieces);
}

at::Tensor position_vectors(const Embeddings& embeddings, std::span<const spec::Tokens> rows, const Compute& compute) {
    // With a prompt, `transformers` sees vectors rather than ids, and so counts every token.
    const bool skips = embeddings.positions_skip_padding && embeddings.prompt == nullptr;
    std::vector<std::int64_t> positions;
    for (const auto& row : rows) {
        auto next = embeddings.first_position;
        for (std::int64_t token = 0; token < embeddings.prompt_length() + std::ssize(row.ids); ++token) {
            positions.push_back(skips && row.ids[token] == embeddings.pad_id ? embeddings.pad_id : next++);
        }
    }
    return look_up(*embeddings.positions, std::move(positions), skips ? embeddings.pad_id : no_row, compute);
}

at::Tensor type_vectors(const Embeddings& embeddings, std::span<const spec::Tokens> rows, const Compute& compute) {
    std::vector<std::int64_t> types;
    for (const auto& row : rows) {
        types.insert(types.end(), embeddings.prompt_length(), 0);
        types.insert(types.end(), row.type_ids.begin(), row.type_ids.end());
    }
    return look_up(*embeddings.types, std::move(types), no_row, compute);
}

} // namespace

at::Tensor Embeddings::operator()(std::span<const spec::Tokens> rows, const WordEdit& edit, const Pass& pass) const {
    auto states = word_vectors(*this, rows, pass.compute);
    if (edit) {
        states = edit(states);
    }
    if (prompt != nullptr) {
        states = after_prompt(prompt->value, states, rows);
    }
    if (types != nullptr) {
        states = states.add(type_vectors(*this, rows, pass.compute));
    }
    if (positions != nullptr) {
        states = states.add(position_vectors(*this, rows, pass.compute));
    }
    if (widen_before_norm) {
        states = (*widen_before_norm)(states, pass.compute);
    }
    if (norm) {
        states = (*norm)(states);
    }
    states = pass.dropout(blanks_padding ? pass.packing.blank_padding(states) : states, dropout);
    return widen_after_norm ? (*widen_after_norm)(states, pass.compute).to(at::kFloat) : states;
}

} // namespace eigenscope::model
