#include "core/spec/families/shared.hpp"

namespace eigenscope::spec {
namespace {

ModelConfig read_distilbert(const ConfigFile& file) {
    const int width = file.integer("dim", 768);
    return {.hidden_size = width,
            .layers = file.integer("n_layers", 6),
            .vocabulary_size = file.integer("vocab_size", 30522),
            .max_tokens = file.integer("max_position_embeddings", 512),
            .heads = file.integer("n_heads", 12),
            .feed_forward_size = file.integer("hidden_dim", 3072),
            .embedding_size = width,
            .token_types = 0,
            .pad_id = file.integer("pad_token_id", 0, 0),
            .initializer_range = file.number("initializer_range", 0.02),
            .activation = file.activation("activation", "gelu"),
            .head_activation = Activation::relu,
            .dropout = {.hidden = file.rate("dropout", 0.1),
                        .attention = file.rate("attention_dropout", 0.1),
                        .head_output = file.rate("seq_classif_dropout", 0.2)}};
}

} // namespace

Family declare_distilbert() {
    return {.model_type = "distilbert",
            .class_prefix = "DistilBert",
            .read = read_distilbert,
            .names = {.body = "distilbert",
                      .words = "embeddings.word_embeddings",
                      .positions = "embeddings.position_embeddings",
                      .embedding_norm = "embeddings.LayerNorm",
                      .blocks = "transformer.layer",
                      .query = "attention.q_lin",
                      .key = "attention.k_lin",
                      .value = "attention.v_lin",
                      .attention_output = "attention.out_lin",
                      .attention_norm = "sa_layer_norm",
                      .up = "ffn.lin1",
                      .down = "ffn.lin2",
                      .feed_forward_norm = "output_layer_norm",
                      .head_dense = "pre_classifier",
                      .head_output = "classifier"},
            .dropout = {.attention_output = false, .head_input = false}};
}

} // namespace eigenscope::spec
