#include "core/spec/families/shared.hpp"

#include <algorithm>
#include <utility>

namespace eigenscope::spec {
namespace {

ModelConfig read_disentangled(const ConfigFile& file, const ModelConfig& defaults) {
    auto config = read_encoder(file, defaults);
    config.embedding_size = file.integer("embedding_size", config.hidden_size);
    config.absolute_positions = file.flag("position_biased_input", true);
    config.head_activation = file.activation("pooler_hidden_act", "gelu");
    config.dropout.head_input = file.rate("pooler_dropout", 0);
    config.dropout.head_output = file.rate("cls_dropout", config.dropout.hidden);
    const auto terms = file.texts("pos_att_type");
    config.relative.content_to_position = std::ranges::count(terms, "c2p") > 0;
    config.relative.position_to_content = std::ranges::count(terms, "p2c") > 0;
    if (file.flag("relative_attention", false)) {
        const int reach = file.integer("max_relative_positions", -1, -1);
        config.relative.span = reach > 0 ? reach : config.max_tokens;
    }
    if (file.flag("talking_head", false) || std::ranges::count(terms, "p2p") > 0) {
        file.refuse("talking heads and position-to-position attention are not supported");
    }
    return config;
}

ModelConfig read_deberta(const ConfigFile& file) {
    return read_disentangled(file, {.vocabulary_size = 50265, .token_types = 0, .norm_epsilon = 1e-7});
}

ModelConfig read_deberta_v2(const ConfigFile& file) {
    auto config = read_disentangled(file, {.hidden_size = 1536,
                                           .layers = 24,
                                           .vocabulary_size = 128100,
                                           .heads = 24,
                                           .feed_forward_size = 6144,
                                           .token_types = 0,
                                           .norm_epsilon = 1e-7});
    if (const int buckets = file.integer("position_buckets", -1, -1); buckets > 0 && config.relative.span > 0) {
        config.relative.bucketed_reach = std::exchange(config.relative.span, buckets);
    }
    config.relative.normalised = std::ranges::count(file.texts("norm_rel_ebd"), "layer_norm") > 0;
    config.relative.shares_projections = file.flag("share_att_key", false);
    config.convolution = {.width = file.integer("conv_kernel_size", 0, 0),
                          .groups = file.integer("conv_groups", 1),
                          .activation = file.activation("conv_act", "tanh")};
    if (config.convolution.width > 0 && config.convolution.width % 2 == 0) {
        file.refuse("conv_kernel_size must be odd");
    }
    return config;
}

WeightNames deberta_names() {
    auto names = bert_names("deberta");
    names.widening = "embeddings.embed_proj";
    names.head_dense = "pooler.dense";
    names.head_output = "classifier";
    return names;
}

} // namespace

Family declare_deberta() {
    return {.model_type = "deberta",
            .class_prefix = "Deberta",
            .read = read_deberta,
            .names = deberta_names(),
            .structure = Structure::deberta};
}

Family declare_deberta_v2() {
    auto names = deberta_names();
    names.query = "attention.self.query_proj";
    names.key = "attention.self.key_proj";
    names.value = "attention.self.value_proj";
    return {.model_type = "deberta-v2",
            .class_prefix = "DebertaV2",
            .read = read_deberta_v2,
            .names = names,
            .structure = Structure::deberta_v2};
}

} // namespace eigenscope::spec
