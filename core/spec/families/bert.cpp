#include "core/spec/families/shared.hpp"

namespace eigenscope::spec {
namespace {

ModelConfig read_bert(const ConfigFile& file) {
    return read_encoder(file, {});
}

} // namespace

Family declare_bert() {
    auto names = bert_names("bert");
    names.head_dense = "bert.pooler.dense";
    names.head_output = "classifier";
    return {.model_type = "bert",
            .class_prefix = "Bert",
            .read = read_bert,
            .names = names,
            .dropout = {.head_input = false},
            .has_pooler = true,
            .takes_prefix = true};
}

} // namespace eigenscope::spec
