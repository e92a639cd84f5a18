#include "core/spec/families/shared.hpp"

namespace eigenscope::spec {
namespace {

ModelConfig read_mpnet(const ConfigFile& file) {
    auto config = read_encoder(file, {.vocabulary_size = 30527});
    // `transformers` hard-codes these two values, whatever the file says.
    config.pad_id = 1;
    config.token_types = 0;
    count_positions_after_padding(config);
    config.dropout.head_input = config.dropout.head_output = config.dropout.hidden;
    if (file.integer("relative_attention_num_buckets", distance_buckets) != distance_buckets) {
        file.refuse("only relative_attention_num_buckets = 32 is supported");
    }
    return config;
}

} // namespace

Family declare_mpnet() {
    auto names = bert_names("mpnet");
    names.distance_bias = "encoder.relative_attention_bias";
    names.query = "attention.attn.q";
    names.key = "attention.attn.k";
    names.value = "attention.attn.v";
    names.attention_output = "attention.attn.o";
    names.attention_norm = "attention.LayerNorm";
    return {.model_type = "mpnet", .class_prefix = "MPNet", .read = read_mpnet, .names = names};
}

} // namespace eigenscope::spec
