#include "core/spec/families/shared.hpp"

#include <fmt/format.h>

namespace eigenscope::spec {

ModelConfig read_encoder(const ConfigFile& file, ModelConfig config) {
    config.hidden_size = file.integer("hidden_size", config.hidden_size);
    config.embedding_size = config.hidden_size;
    config.layers = file.integer("num_hidden_layers", config.layers);
    config.heads = file.integer("num_attention_heads", config.heads);
    config.feed_forward_size = file.integer("intermediate_size", config.feed_forward_size);
    config.vocabulary_size = file.integer("vocab_size", config.vocabulary_size);
    config.max_tokens = file.integer("max_position_embeddings", 512);
    config.token_types = file.integer("type_vocab_size", config.token_types, 0);
    config.pad_id = file.integer("pad_token_id", config.pad_id, 0);
    config.norm_epsilon = file.number("layer_norm_eps", config.norm_epsilon);
    config.initializer_range = file.number("initializer_range", 0.02);
    config.activation = file.activation("hidden_act", "gelu");
    config.dropout.hidden = file.rate("hidden_dropout_prob", 0.1);
    config.dropout.attention = file.rate("attention_probs_dropout_prob", 0.1);
    config.dropout.head_output = file.rate("classifier_dropout", config.dropout.hidden);
    if (file.text("position_embedding_type", "absolute") != "absolute") {
        file.refuse("only position_embedding_type = \"absolute\" is supported");
    }
    if (file.flag("is_decoder", false)) {
        file.refuse("is_decoder is true; use an encoder");
    }
    return config;
}

WeightNames bert_names(std::string_view body) {
    return {.body = body,
            .words = "embeddings.word_embeddings",
            .positions = "embeddings.position_embeddings",
            .types = "embeddings.token_type_embeddings",
            .embedding_norm = "embeddings.LayerNorm",
            .blocks = "encoder.layer",
            .query = "attention.self.query",
            .key = "attention.self.key",
            .value = "attention.self.value",
            .attention_output = "attention.output.dense",
            .attention_norm = "attention.output.LayerNorm",
            .up = "intermediate.dense",
            .down = "output.dense",
            .feed_forward_norm = "output.LayerNorm",
            .head_dense = "classifier.dense",
            .head_output = "classifier.out_proj"};
}

void count_positions_after_padding(ModelConfig& config) {
    config.positions_skip_padding = true;
    config.first_position = config.pad_id + 1;
    config.max_tokens -= config.first_position;
}

Rotary read_rotary(const ConfigFile& settings, double base) {
    Rotary rotary{.base = settings.number("rope_theta", base)};
    const auto type = settings.text("rope_type", settings.text("type", "default"));
    if (type == "llama3") {
        const double length = settings.integer("original_max_position_embeddings", 8192);
        rotary.slowing = settings.number("factor", 1);
        rotary.kept_below = length / settings.number("high_freq_factor", 4);
        rotary.slowed_above = length / settings.number("low_freq_factor", 1);
    } else if (type != "default") {
        settings.refuse(fmt::format("the rope_type '{}' is not supported; default and llama3 are", type));
    }
    if (rotary.base < 1 || rotary.slowing < 1 || settings.number("partial_rotary_factor", 1) != 1) {
        settings.refuse("rope_theta and its factor must be at least 1, and partial_rotary_factor is not supported");
    }
    return rotary;
}

std::vector<bool> read_sliding_layers(const ConfigFile& file, int layers, const std::function<bool(int)>& fallback) {
    const auto types = file.texts("layer_types");
    if (!types.empty() && std::ssize(types) != layers) {
        file.refuse(fmt::format("layer_types has {} entries for {} layers", types.size(), layers));
    }
    std::vector<bool> sliding(layers);
    for (int index = 0; index < layers; ++index) {
        sliding[index] = types.empty() ? fallback(index) : types[index] == "sliding_attention";
        if (!types.empty() && !sliding[index] && types[index] != "full_attention") {
            file.refuse(fmt::format("the layer type '{}' is not supported", types[index]));
        }
    }
    return sliding;
}

} // namespace eigenscope::spec
