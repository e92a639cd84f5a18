#include "core/spec/families/shared.hpp"

#include <fmt/format.h>

#include <cmath>

namespace eigenscope::spec {
namespace {

ModelConfig read_bart(const ConfigFile& file) {
    for (const auto* key : {"encoder_layerdrop", "decoder_layerdrop"}) {
        if (file.rate(key, 0) > 0) {
            file.refuse(fmt::format("skipping layers at random is not supported; set {} to 0", key));
        }
    }
    const int width = file.integer("d_model", 1024);
    const int decoder_layers = file.integer("decoder_layers", 12);
    const double head_dropout = file.rate("classifier_dropout", 0);
    return {.hidden_size = width,
            .layers = file.integer("encoder_layers", 12) + decoder_layers,
            .vocabulary_size = file.integer("vocab_size", 50265),
            .max_tokens = file.integer("max_position_embeddings", 1024),
            .heads = file.integer("encoder_attention_heads", 16),
            .feed_forward_size = file.integer("encoder_ffn_dim", 4096),
            .embedding_size = width,
            .token_types = 0,
            .pad_id = file.integer("pad_token_id", 1, 0),
            .first_position = 2,
            .embedding_scale = file.flag("scale_embedding", false) ? std::sqrt(width) : 1,
            .norm_epsilon = 1e-5,
            .initializer_range = file.number("init_std", 0.02),
            .activation = file.activation("activation_function", "gelu"),
            .dropout = {.hidden = file.rate("dropout", 0.1),
                        .attention = file.rate("attention_dropout", 0),
                        .activation = file.rate("activation_dropout", 0),
                        .head_input = head_dropout,
                        .head_output = head_dropout},
            .decoder = {.layers = decoder_layers,
                        .heads = file.integer("decoder_attention_heads", 16),
                        .feed_forward_size = file.integer("decoder_ffn_dim", 4096),
                        .start_id = file.integer("decoder_start_token_id", 2, 0),
                        .end_id = file.integer("eos_token_id", 2, 0)}};
}

} // namespace

Family declare_bart() {
    return {.model_type = "bart",
            .class_prefix = "Bart",
            .read = read_bart,
            .names = {.body = "model",
                      .words = "shared",
                      .positions = "embed_positions",
                      .embedding_norm = "layernorm_embedding",
                      .blocks = "layers",
                      .query = "self_attn.q_proj",
                      .key = "self_attn.k_proj",
                      .value = "self_attn.v_proj",
                      .attention_output = "self_attn.out_proj",
                      .attention_norm = "self_attn_layer_norm",
                      .up = "fc1",
                      .down = "fc2",
                      .feed_forward_norm = "final_layer_norm",
                      .head_dense = "classification_head.dense",
                      .head_output = "classification_head.out_proj"},
            .dropout = {.activation = true},
            .structure = Structure::encoder_decoder};
}

} // namespace eigenscope::spec
