#include "core/model/embeddings.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/embedding.h>
#include <ATen/ops/searchsorted.h>

#include <algorithm>

namespace eigenscope::model {
namespace {

constexpr std::int64_t no_row = -1;

/// The row `fixed` gets no gradient. In a pass with gradients, if the table has live rows, `rows` must be among them.
at::Tensor look_up(const Weight& table, const at::Tensor& rows, std::int64_t fixed) {
    if (!table.live_value.defined() || !at::GradMode::is_enabled()) {
        return at::embedding(table.value, rows, fixed);
    }
    const auto found = std::ranges::lower_bound(table.live_rows, fixed);
    const auto live_fixed =
        found != table.live_rows.end() && *found == fixed ? found - table.live_rows.begin() : no_row;
    return at::embedding(table.live_value, at::searchsorted(table.live_index, rows), live_fixed);
}

bool skips_padding(const Embeddings& embeddings) {
    // With a prompt, `transformers` sees vectors rather than ids, and so counts every token.
    return embeddings.positions_skip_padding && embeddings.prompt == nullptr;
}

} // namespace

TokenIndices Embeddings::upload(std::span<const spec::Tokens> rows, const Compute& compute) const {
    std::vector<std::int64_t> word_rows;
    std::vector<std::int64_t> position_rows;
    std::vector<std::int64_t> type_rows;
    std::vector<std::int64_t> places;
    for (const auto& row : rows) {
        auto next = first_position;
        for (std::int64_t token = 0; token < prompt_length(); ++token) {
            position_rows.push_back(next++);
            type_rows.push_back(0);
            places.push_back(token);
        }
        for (const auto id : row.ids) {
            position_rows.push_back(skips_padding(*this) && id == pad_id ? pad_id : next++);
            places.push_back(prompt_length() + std::ssize(word_rows));
            word_rows.push_back(id);
        }
        type_rows.insert(type_rows.end(), row.type_ids.begin(), row.type_ids.end());
    }
    const auto indices_for = [&](const Weight* table, std::span<const std::int64_t> values) {
        return table != nullptr ? compute.indices(values) : at::Tensor();
    };
    return {indices_for(words, word_rows), indices_for(positions, position_rows), indices_for(types, type_rows),
            indices_for(prompt, places)};
}

at::Tensor Embeddings::operator()(const TokenIndices& tokens, const WordEdit& edit, const Pass& pass) const {
    auto states = look_up(*words, tokens.words, pad_id);
    if (word_scale != 1) {
        states = states.mul(word_scale);
    }
    if (edit) {
        states = edit(states);
    }
    if (prompt != nullptr) {
        states = at::cat({prompt->value, states}).index_select(0, tokens.with_prompt);
    }
    if (types != nullptr) {
        states = states.add(look_up(*types, tokens.types, no_row));
    }
    if (positions != nullptr) {
        states = states.add(look_up(*positions, tokens.positions, skips_padding(*this) ? pad_id : no_row));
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
