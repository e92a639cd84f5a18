#include "core/spec/families/shared.hpp"

namespace eigenscope::spec {
namespace {

ModelConfig read_electra(const ConfigFile& file) {
    auto config = read_encoder(file, {.hidden_size = 256, .heads = 4, .feed_forward_size = 1024});
    config.embedding_size = file.integer("embedding_size", 128);
    config.head_activation = Activation::gelu;
    config.dropout.head_input = config.dropout.head_output;
    return config;
}

} // namespace

Family declare_electra() {
    auto names = bert_names("electra");
    names.widening = "embeddings_project";
    return {
        .model_type = "electra", .class_prefix = "Electra", .read = read_electra, .names = names, .takes_prefix = true};
}

} // namespace eigenscope::spec
