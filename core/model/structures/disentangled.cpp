#include "core/model/structures/disentangled.hpp"

#include "core/model/structures/structures.hpp"

#include <ATen/ops/arange.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::model {
namespace {

/// For each token i and each other token j, the product of i's vector with the position vector `index[i][j]`.
at::Tensor position_scores(const at::Tensor& tokens, const at::Tensor& positions, const at::Tensor& index) {
    auto shape = tokens.sizes().vec();
    shape.back() = index.size(1);
    return tokens.matmul(positions.to(tokens.scalar_type()).mT()).gather(-1, index.expand(shape));
}

} // namespace

Distances::Distances(const Scope& encoder)
    : config_(encoder.config().relative), dropout_(encoder.config().dropout.hidden) {
    if (config_.span > 0) {
        table_ = &encoder.table("rel_embeddings", 2 * config_.span, encoder.config().hidden_size);
    }
    if (config_.normalised) {
        norm_ = encoder.norm("LayerNorm");
    }
}

std::int64_t Distances::row_of(std::int64_t distance) const {
    const int exact = config_.span / 2;
    if (config_.bucketed_reach > 0 && exact > 0 && std::abs(distance) > exact) {
        // This is float32, as in `transformers`, because the rounding decides some buckets.
        const float share = std::log(static_cast<float>(std::abs(distance)) / exact) /
                            std::log(static_cast<float>(config_.bucketed_reach - 1) / exact);
        distance = (distance < 0 ? -1 : 1) * (exact + std::lround(std::ceil(share * (exact - 1))));
    }
    return std::clamp<std::int64_t>(distance + config_.span, 0, 2 * config_.span - 1);
}

void Distances::add_terms(AttentionInputs& inputs, const Linear* to_key, const Linear* to_query, std::int64_t heads,
                          const Pass& pass) const {
    inputs.scale /= std::sqrt(1 + int{config_.content_to_position} + int{config_.position_to_content});
    if (to_key == nullptr && to_query == nullptr) {
        return;
    }
    // Only the distances that occur in this batch are projected.
    const auto reach = pass.packing.longest() - 1;
    const auto first = row_of(-reach);
    auto vectors = table_->value.slice(0, first, row_of(reach) + 1);
    vectors = pass.dropout(norm_ ? (*norm_)(vectors) : vectors, dropout_);
    const auto project = [&](const Linear* layer) {
        return layer != nullptr ? split_heads((*layer)(vectors, pass.compute), heads) : at::Tensor();
    };
    const auto by_distance =
        rows_.by_distance(reach + 1, std::bind_front(&Distances::row_of, this), pass.compute).sub(first);
    const auto places = at::arange(reach + 1, by_distance.options());
    const auto index = by_distance.take(places.unsqueeze(1).sub(places).add(reach));

    inputs.bias = [index, position_keys = project(to_key), position_queries = project(to_query),
                   scale = inputs.scale](const at::Tensor& query, const at::Tensor& key) {
        // A row's single query belongs to its first token, so the top left corner of the index serves it too.
        const auto corner = index.narrow(0, 0, query.size(-2)).narrow(1, 0, key.size(-2));
        auto scores = position_keys.defined() ? position_scores(query, position_keys, corner) : query.new_zeros({});
        return position_queries.defined() ? scores.add(position_scores(key, position_queries, corner.t()).mT(), scale)
                                          : scores;
    };
}

Network
declare_disentangled(const Scope& root,
                     const std::function<std::unique_ptr<Projections>(const Scope&, const Distances&)>& projections) {
    const auto& config = root.config();
    const auto body = root / root.names().body;
    const Distances distances(body / "encoder");
    auto network = declare_stack(root, [&](const Scope& block) { return projections(block, distances); });
    if (config.embedding_size != config.hidden_size) {
        network.embeddings.widen_before_norm =
            body.linear(root.names().widening, config.embedding_size, config.hidden_size, /*biased=*/false);
    }
    network.embeddings.blanks_padding = true;
    for (auto& block : network.blocks) {
        block.attention.options.masks_padding_queries = true;
    }
    return network;
}

} // namespace eigenscope::model
