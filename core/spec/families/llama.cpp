#include "core/spec/families/shared.hpp"

namespace eigenscope::spec {
namespace {

/// `sliding` says which blocks use sliding-window attention if the file has no `layer_types`.
ModelConfig read_decoder(const ConfigFile& file, ModelConfig config, const std::function<bool(int)>& sliding) {
    config.hidden_size = config.embedding_size = file.integer("hidden_size", 4096);
    config.layers = file.integer("num_hidden_layers", 32);
    config.vocabulary_size = file.integer("vocab_size", config.vocabulary_size);
    config.max_tokens = file.integer("max_position_embeddings", config.max_tokens);
    config.heads = file.integer("num_attention_heads", 32);
    config.feed_forward_size = file.integer("intermediate_size", config.feed_forward_size);
    config.token_types = 0;
    config.pad_id = file.integer("pad_token_id", -1, -1);
    config.filler_id = file.first_integer("eos_token_id", 0);
    config.absolute_positions = false;
    config.norm_epsilon = file.number("rms_norm_eps", 1e-6);
    config.initializer_range = file.number("initializer_range", 0.02);
    config.activation = file.activation("hidden_act", "silu");
    config.dropout.attention = file.rate("attention_dropout", 0);
    config.head_output_bias = false;
    config.reads_last = true;
    config.skipped_id = config.pad_id;

    auto& blocks = config.blocks;
    blocks.norm_first = blocks.rms_norm = blocks.gated = true;
    blocks.causal = file.flag("is_causal", true);
    blocks.norm_bias = false;
    blocks.key_heads = file.integer("num_key_value_heads", blocks.key_heads);
    blocks.head_size = file.integer("head_dim", blocks.head_size);
    const auto rotary = read_rotary(file.part(file.has("rope_scaling") ? "rope_scaling" : "rope_parameters"),
                                    file.number("rope_theta", 10'000));
    for (const bool slides : read_sliding_layers(file, config.layers, sliding)) {
        blocks.attention.push_back({.window = slides ? file.integer("sliding_window", 4096) : 0, .rotary = rotary});
    }
    return config;
}

BlockOptions with_biases(bool projections, bool attention_output, bool feed_forward) {
    return {
        .projection_bias = projections, .attention_output_bias = attention_output, .feed_forward_bias = feed_forward};
}

ModelConfig read_llama(const ConfigFile& file) {
    const bool biased = file.flag("attention_bias", false);
    const auto blocks = with_biases(biased, biased, file.flag("mlp_bias", false));
    return read_decoder(file,
                        {.vocabulary_size = 32000, .max_tokens = 2048, .feed_forward_size = 11008, .blocks = blocks},
                        [](int /*index*/) { return false; });
}

ModelConfig read_mistral(const ConfigFile& file) {
    auto blocks = with_biases(false, false, false);
    blocks.key_heads = 8;
    return read_decoder(file,
                        {.vocabulary_size = 32000, .max_tokens = 131072, .feed_forward_size = 14336, .blocks = blocks},
                        [&](int /*index*/) { return !file.is_null("sliding_window"); });
}

ModelConfig read_qwen(const ConfigFile& file, const BlockOptions& blocks) {
    const bool slides = file.flag("use_sliding_window", false) && !file.is_null("sliding_window");
    return read_decoder(file,
                        {.vocabulary_size = 151936, .max_tokens = 32768, .feed_forward_size = 22016, .blocks = blocks},
                        [&](int index) { return slides && index >= file.integer("max_window_layers", 28, 0); });
}

ModelConfig read_qwen2(const ConfigFile& file) {
    return read_qwen(file, with_biases(true, false, false));
}

ModelConfig read_qwen3(const ConfigFile& file) {
    const bool biased = file.flag("attention_bias", false);
    auto blocks = with_biases(biased, biased, false);
    blocks.head_size = 128;
    return read_qwen(file, blocks);
}

Family like_llama(std::string_view model_type, std::string_view class_prefix, ModelConfig (*read)(const ConfigFile&)) {
    return {.model_type = model_type,
            .class_prefix = class_prefix,
            .read = read,
            .names = {.body = "model",
                      .words = "embed_tokens",
                      .blocks = "layers",
                      .final_norm = "norm",
                      .query = "self_attn.q_proj",
                      .key = "self_attn.k_proj",
                      .value = "self_attn.v_proj",
                      .attention_output = "self_attn.o_proj",
                      .attention_norm = "input_layernorm",
                      .up = "mlp.gate_proj",
                      .gated_up = "mlp.up_proj",
                      .down = "mlp.down_proj",
                      .feed_forward_norm = "post_attention_layernorm",
                      .head_output = "score"},
            .dropout = {.embeddings = false,
                        .attention_output = false,
                        .feed_forward_output = false,
                        .head_input = false,
                        .head_output = false},
            .takes_prefix = true};
}

} // namespace

Family declare_llama() {
    return like_llama("llama", "Llama", read_llama);
}

Family declare_mistral() {
    return like_llama("mistral", "Mistral", read_mistral);
}

Family declare_qwen2() {
    return like_llama("qwen2", "Qwen2", read_qwen2);
}

Family declare_qwen3() {
    auto family = like_llama("qwen3", "Qwen3", read_qwen3);
    family.names.query_norm = "self_attn.q_norm";
    family.names.key_norm = "self_attn.k_norm";
    return family;
}

} // namespace eigenscope::spec
