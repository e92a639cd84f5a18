#include "core/model/families/families.hpp"

namespace eigenscope::model {

Network declare_electra(const Scope& root) {
    const auto& config = root.config();
    const auto body = root / "electra";
    Network network{.class_name = "ElectraForSequenceClassification",
                    .body_prefix = "electra.",
                    .embeddings = bert_embeddings(body, config.embedding_size),
                    .blocks = bert_blocks(body),
                    .head = root.head("classifier.dense", "classifier.out_proj", config.dropout.head_input)};
    if (config.embedding_size != config.hidden_size) {
        network.embeddings.widen_after_norm =
            body.linear("embeddings_project", config.embedding_size, config.hidden_size);
    }
    return network;
}

} // namespace eigenscope::model
