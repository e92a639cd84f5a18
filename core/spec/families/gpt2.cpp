#include "core/spec/families/shared.hpp"

#include <fmt/format.h>

namespace eigenscope::spec {
namespace {

ModelConfig read_gpt2(const ConfigFile& file) {
    for (const auto& [key, usual] : {std::pair{"scale_attn_weights", true},
                                     {"scale_attn_by_inverse_layer_idx", false},
                                     {"add_cross_attention", false}}) {
        if (file.flag(key, usual) != usual) {
            file.refuse(fmt::format("{} = {} is not supported", key, !usual));
        }
    }
    const int width = file.integer("n_embd", 768);
    return {.hidden_size = width,
            .layers = file.integer("n_layer", 12),
            .vocabulary_size = file.integer("vocab_size", 50257),
            .max_tokens = file.integer("n_positions", 1024),
            .heads = file.integer("n_head", 12),
            .feed_forward_size = file.integer("n_inner", 4 * width),
            .embedding_size = width,
            .token_types = 0,
            .pad_id = -1,
            .norm_epsilon = file.number("layer_norm_epsilon", 1e-5),
            .initializer_range = file.number("initializer_range", 0.02),
            .activation = file.activation("activation_function", "gelu_new"),
            .dropout = {.hidden = file.rate("resid_pdrop", 0.1),
                        .attention = file.rate("attn_pdrop", 0.1),
                        .embeddings = file.rate("embd_pdrop", 0.1)},
            .head_output_bias = false,
            .filler_id = file.integer("pad_token_id", file.first_integer("eos_token_id", 0), 0),
            .blocks = {.norm_first = true, .causal = file.flag("is_causal", true)},
            .reads_last = true,
            .skipped_id = file.integer("pad_token_id", -1, -1)};
}

} // namespace

Family declare_gpt2() {
    return {.model_type = "gpt2",
            .class_prefix = "GPT2",
            .read = read_gpt2,
            .names = {.body = "transformer",
                      .words = "wte",
                      .positions = "wpe",
                      .blocks = "h",
                      .final_norm = "ln_f",
                      .joint_projection = "attn.c_attn",
                      .attention_output = "attn.c_proj",
                      .attention_norm = "ln_1",
                      .up = "mlp.c_fc",
                      .down = "mlp.c_proj",
                      .feed_forward_norm = "ln_2",
                      .head_output = "score",
                      .transposed = true},
            .dropout = {.head_input = false, .head_output = false},
            .takes_prefix = true};
}

} // namespace eigenscope::spec
