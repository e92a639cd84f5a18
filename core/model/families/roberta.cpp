#include "core/model/families/families.hpp"

namespace eigenscope::model {

Network declare_roberta(const Scope& root) {
    const auto& config = root.config();
    const auto body = root / "roberta";
    Network network{.class_name = "RobertaForSequenceClassification",
                    .body_prefix = "roberta.",
                    .embeddings = bert_embeddings(body, config.hidden_size),
                    .blocks = bert_blocks(body),
                    .head = root.head("classifier.dense", "classifier.out_proj", config.dropout.head_input)};
    network.embeddings.positions_skip_padding = true;
    return network;
}

} // namespace eigenscope::model
