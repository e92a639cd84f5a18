#include "core/model/families/families.hpp"

namespace eigenscope::model {

Embeddings bert_embeddings(const Scope& body, int norm_width) {
    const auto& config = body.config();
    const auto scope = body / "embeddings";
    const int width = config.embedding_size;
    Embeddings embeddings{.words = &scope.table("word_embeddings", config.vocabulary_size, width),
                          .norm = scope.norm("LayerNorm", norm_width),
                          .dropout = config.dropout.hidden,
                          .pad_id = config.pad_id,
                          .first_position = config.first_position};
    if (config.absolute_positions) {
        embeddings.positions = &scope.table("position_embeddings", config.first_position + config.max_tokens, width);
    }
    if (config.token_types > 0) {
        embeddings.types = &scope.table("token_type_embeddings", config.token_types, width);
    }
    return embeddings;
}

std::vector<Block> bert_blocks(const Scope& body,
                               const std::function<std::unique_ptr<Projections>(const Scope&)>& projections) {
    std::vector<Block> blocks;
    for (int index = 0; index < body.config().layers; ++index) {
        const auto scope = (body / "encoder.layer").block(index);
        blocks.push_back({.attention = scope.attention(projections(scope / "attention.self"), "attention.output.dense",
                                                       "attention.output.LayerNorm"),
                          .feed_forward = scope.feed_forward("intermediate.dense", "output.dense", "output.LayerNorm",
                                                             body.config().feed_forward_size)});
    }
    return blocks;
}

std::vector<Block> bert_blocks(const Scope& body) {
    return bert_blocks(body, [](const Scope& scope) { return scope.projections("query", "key", "value"); });
}

Network declare_bert(const Scope& root) {
    const auto body = root / "bert";
    return {.class_name = "BertForSequenceClassification",
            .body_prefix = "bert.",
            .embeddings = bert_embeddings(body, root.config().hidden_size),
            .blocks = bert_blocks(body),
            .head = root.head("bert.pooler.dense", "classifier", /*input_dropout=*/0, Role::pooler)};
}

} // namespace eigenscope::model
