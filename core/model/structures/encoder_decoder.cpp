#include "core/model/structures/structures.hpp"

namespace eigenscope::model {
namespace {

Embeddings embeddings_of_stack(const Scope& stack, Weight& words) {
    const auto& config = stack.config();
    const int positions = config.first_position + config.max_tokens;
    return {.words = &words,
            .positions = &stack.table(stack.names().positions, positions, config.hidden_size),
            .norm = stack.norm(stack.names().embedding_norm),
            .word_scale = config.embedding_scale,
            .dropout = config.dropout.hidden,
            .pad_id = config.pad_id,
            .first_position = config.first_position};
}

Attention declare_cross_attention(const Scope& block) {
    const auto& config = block.config();
    const auto scope = block / "encoder_attn";
    auto projections = std::make_unique<SeparateProjections>();
    projections->query = scope.square("q_proj");
    projections->key = scope.square("k_proj");
    projections->value = scope.square("v_proj");
    return {.projections = std::move(projections),
            .output = scope.square("out_proj"),
            .residual = {.norm = block.norm("encoder_attn_layer_norm"), .dropout = config.dropout.hidden},
            .options = {.heads = config.decoder.heads, .dropout = config.dropout.attention}};
}

} // namespace

Network declare_encoder_decoder(const Scope& root) {
    const auto& config = root.config();
    const auto& names = root.names();
    const auto body = root / names.body;
    const auto encoder = body / "encoder";
    const auto decoder = body / "decoder";
    auto& words = body.table(names.words, config.vocabulary_size, config.hidden_size);
    words.aliases = {"encoder.embed_tokens.weight", "decoder.embed_tokens.weight"};

    Network network{.embeddings = embeddings_of_stack(encoder, words),
                    .decoder_embeddings = embeddings_of_stack(decoder, words)};
    const int encoder_layers = config.layers - config.decoder.layers;
    for (int index = 0; index < encoder_layers; ++index) {
        const auto scope = (encoder / names.blocks).block(index);
        network.blocks.push_back(declare_block(scope, declare_separate_projections(scope), config.feed_forward_size));
    }
    for (int index = 0; index < config.decoder.layers; ++index) {
        const auto scope = (decoder / names.blocks).block(index, encoder_layers);
        auto block = declare_block(scope, declare_separate_projections(scope), config.decoder.feed_forward_size);
        block.attention.options.heads = config.decoder.heads;
        block.attention.options.causal = true;
        block.attention.options.sees_padding = true;
        block.cross_attention = declare_cross_attention(scope);
        network.blocks.push_back(std::move(block));
    }
    network.head = declare_head(root);
    return network;
}

} // namespace eigenscope::model
