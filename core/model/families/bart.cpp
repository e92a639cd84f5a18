#include "core/model/families/families.hpp"

namespace eigenscope::model {
namespace {

Embeddings bart_embeddings(const Scope& stack, Weight& words) {
    const auto& config = stack.config();
    const int positions = config.first_position + config.max_tokens;
    return {.words = &words,
            .positions = &stack.table("embed_positions", positions, config.hidden_size),
            .norm = stack.norm("layernorm_embedding"),
            .word_scale = config.embedding_scale,
            .dropout = config.dropout.hidden,
            .pad_id = config.pad_id,
            .first_position = config.first_position};
}

Attention bart_attention(const Scope& block, const std::string& name, int heads) {
    auto attention = block.attention((block / name).projections("q_proj", "k_proj", "v_proj"), name + ".out_proj",
                                     name + "_layer_norm");
    attention.options.heads = heads;
    return attention;
}

Block bart_block(const Scope& scope, int heads, int feed_forward_size) {
    Block block{.attention = bart_attention(scope, "self_attn", heads),
                .feed_forward = scope.feed_forward("fc1", "fc2", "final_layer_norm", feed_forward_size)};
    block.feed_forward.activation_dropout = scope.config().dropout.activation;
    return block;
}

} // namespace

Network declare_bart(const Scope& root) {
    const auto& config = root.config();
    const auto encoder = root / "model.encoder";
    const auto decoder = root / "model.decoder";
    auto& words = root.table("model.shared", config.vocabulary_size, config.hidden_size);
    words.aliases = {"model.encoder.embed_tokens.weight", "model.decoder.embed_tokens.weight"};

    Network network{.class_name = "BartForSequenceClassification",
                    .body_prefix = "model.",
                    .embeddings = bart_embeddings(encoder, words),
                    .decoder_embeddings = bart_embeddings(decoder, words)};
    const int encoder_layers = config.layers - config.decoder.layers;
    for (int index = 0; index < encoder_layers; ++index) {
        network.blocks.push_back(bart_block((encoder / "layers").block(index), config.heads, config.feed_forward_size));
    }
    for (int index = 0; index < config.decoder.layers; ++index) {
        const auto scope = (decoder / "layers").block(index, encoder_layers);
        auto block = bart_block(scope, config.decoder.heads, config.decoder.feed_forward_size);
        block.attention.options.causal = true;
        block.cross_attention = bart_attention(scope, "encoder_attn", config.decoder.heads);
        network.blocks.push_back(std::move(block));
    }
    network.head = (root / "classification_head").head("dense", "out_proj", config.dropout.head_input);
    return network;
}

} // namespace eigenscope::model
