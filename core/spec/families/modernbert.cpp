#include "core/spec/families/shared.hpp"

namespace eigenscope::spec {
namespace {

/// Most blocks attend to a window around each token, and use a smaller rotary base than the blocks with global
/// attention.
std::vector<LayerAttention> read_local_and_global(const ConfigFile& file, int layers) {
    const auto rotary = [&](const char* type, const char* older_key, double base) {
        const auto settings =
            file.has("rope_scaling") ? file.part("rope_scaling") : file.part("rope_parameters").part(type);
        return read_rotary(settings, file.number(older_key, base));
    };
    const LayerAttention global{.rotary = rotary("full_attention", "global_rope_theta", 160'000)};
    const LayerAttention local{.window = file.integer("local_attention", 128) / 2 + 1,
                               .rotary = rotary("sliding_attention", "local_rope_theta", 10'000)};
    const int period = file.integer("global_attn_every_n_layers", 3);
    std::vector<LayerAttention> attention;
    for (const bool sliding : read_sliding_layers(file, layers, [&](int index) { return index % period != 0; })) {
        attention.push_back(sliding ? local : global);
    }
    return attention;
}

ModelConfig read_modernbert(const ConfigFile& file) {
    const int width = file.integer("hidden_size", 768);
    const int layers = file.integer("num_hidden_layers", 22);
    const double attention_dropout = file.rate("attention_dropout", 0);
    return {.hidden_size = width,
            .layers = layers,
            .vocabulary_size = file.integer("vocab_size", 50368),
            .max_tokens = file.integer("max_position_embeddings", 8192),
            .heads = file.integer("num_attention_heads", 12),
            .feed_forward_size = file.integer("intermediate_size", 1152),
            .embedding_size = width,
            .token_types = 0,
            .pad_id = file.integer("pad_token_id", 50283, 0),
            .absolute_positions = false,
            .norm_epsilon = file.number("norm_eps", 1e-5),
            .initializer_range = file.number("initializer_range", 0.02),
            .activation = file.activation("hidden_activation", "gelu"),
            .head_activation = file.activation("classifier_activation", "gelu"),
            .dropout = {.hidden = attention_dropout,
                        .attention = attention_dropout,
                        .activation = file.rate("mlp_dropout", 0),
                        .head_output = file.rate("classifier_dropout", 0),
                        .embeddings = file.rate("embedding_dropout", 0)},
            .head_dense_bias = file.flag("classifier_bias", false),
            .blocks = {.norm_first = true,
                       .gated = true,
                       .norm_bias = file.flag("norm_bias", false),
                       .projection_bias = file.flag("attention_bias", false),
                       .attention_output_bias = file.flag("attention_bias", false),
                       .feed_forward_bias = file.flag("mlp_bias", false),
                       .attention = read_local_and_global(file, layers)}};
}

} // namespace

Family declare_modernbert() {
    return {.model_type = "modernbert",
            .class_prefix = "ModernBert",
            .read = read_modernbert,
            .names = {.body = "model",
                      .words = "embeddings.tok_embeddings",
                      .embedding_norm = "embeddings.norm",
                      .blocks = "layers",
                      .final_norm = "final_norm",
                      .joint_projection = "attn.Wqkv",
                      .attention_output = "attn.Wo",
                      .attention_norm = "attn_norm",
                      .up = "mlp.Wi",
                      .down = "mlp.Wo",
                      .feed_forward_norm = "mlp_norm",
                      .head_dense = "head.dense",
                      .head_norm = "head.norm",
                      .head_output = "classifier"},
            .dropout = {.activation = true, .feed_forward_output = false, .head_input = false},
            .has_pooler = true,
            .has_mean_head = true};
}

} // namespace eigenscope::spec
