#include "core/spec/families/shared.hpp"

namespace eigenscope::spec {
namespace {

ModelConfig read_like_roberta(const ConfigFile& file, int vocabulary_size) {
    auto config = read_encoder(file, {.vocabulary_size = vocabulary_size, .pad_id = 1});
    count_positions_after_padding(config);
    config.dropout.head_input = config.dropout.head_output;
    return config;
}

} // namespace

Family declare_roberta() {
    return {.model_type = "roberta",
            .class_prefix = "Roberta",
            .read = [](const ConfigFile& file) { return read_like_roberta(file, 50265); },
            .names = bert_names("roberta"),
            .takes_prefix = true};
}

Family declare_xlm_roberta() {
    auto family = declare_roberta();
    family.model_type = "xlm-roberta";
    family.class_prefix = "XLMRoberta";
    family.read = [](const ConfigFile& file) { return read_like_roberta(file, 30522); };
    return family;
}

Family declare_camembert() {
    auto family = declare_xlm_roberta();
    family.model_type = "camembert";
    family.class_prefix = "Camembert";
    return family;
}

} // namespace eigenscope::spec
