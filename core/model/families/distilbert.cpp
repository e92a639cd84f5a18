#include "core/model/families/families.hpp"

namespace eigenscope::model {

Network declare_distilbert(const Scope& root) {
    const auto& config = root.config();
    const auto body = root / "distilbert";
    Network network{.class_name = "DistilBertForSequenceClassification",
                    .body_prefix = "distilbert.",
                    .embeddings = bert_embeddings(body, config.hidden_size)};
    for (int index = 0; index < config.layers; ++index) {
        const auto scope = (body / "transformer.layer").block(index);
        Block block{.attention = scope.attention((scope / "attention").projections("q_lin", "k_lin", "v_lin"),
                                                 "attention.out_lin", "sa_layer_norm"),
                    .feed_forward =
                        scope.feed_forward("ffn.lin1", "ffn.lin2", "output_layer_norm", config.feed_forward_size)};
        block.attention.output_dropout = 0;
        network.blocks.push_back(std::move(block));
    }
    network.head = root.head("pre_classifier", "classifier", /*input_dropout=*/0);
    return network;
}

} // namespace eigenscope::model
