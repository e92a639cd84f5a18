#include "core/model/positions.hpp"
#include "core/model/structures/structures.hpp"

namespace eigenscope::model {
namespace {

Embeddings declare_embeddings(const Scope& body) {
    const auto& config = body.config();
    const auto& names = body.names();
    const int width = config.embedding_size;
    Embeddings embeddings{
        .words = &body.table(names.words, config.vocabulary_size, width),
        .dropout = body.family().dropout.embeddings ? config.dropout.embeddings.value_or(config.dropout.hidden) : 0,
        .pad_id = config.pad_id,
        .first_position = config.first_position,
        .positions_skip_padding = config.positions_skip_padding};
    if (!names.embedding_norm.empty()) {
        // DeBERTa widens before the norm.
        const bool is_widened = body.family().structure != spec::Structure::stack;
        embeddings.norm = body.norm(names.embedding_norm, is_widened ? config.hidden_size : width);
    }
    if (config.absolute_positions) {
        embeddings.positions = &body.table(names.positions, config.first_position + config.max_tokens, width);
    }
    if (config.token_types > 0) {
        embeddings.types = &body.table(names.types, config.token_types, width);
    }
    return embeddings;
}

std::unique_ptr<Projections> declare_projections(const Scope& block) {
    const auto& config = block.config();
    if (block.names().joint_projection.empty()) {
        return declare_separate_projections(block);
    }
    auto projections = std::make_unique<JointProjections>();
    projections->joint = block.linear(block.names().joint_projection, config.hidden_size, 3 * config.hidden_size,
                                      config.blocks.projection_bias);
    return projections;
}

Attention declare_attention(const Scope& block, std::unique_ptr<Projections> projections) {
    const auto& config = block.config();
    const auto& names = block.names();
    const auto& options = config.blocks;
    const auto own = options.attention.empty() ? spec::LayerAttention() : options.attention.at(block.layer() - 1);
    const bool has_norm = !options.norm_first || block.layer() > 1 || names.embedding_norm.empty();
    // In `transformers`, a decoder's window reaches one token further once it looks both ways.
    const int widening = own.window > 0 && config.reads_last && !options.causal ? 1 : 0;
    return {.projections = std::move(projections),
            .output = block.linear(names.attention_output, config.heads * config.head_size(), config.hidden_size,
                                   options.attention_output_bias),
            .residual = {.norm = has_norm ? std::optional(block.norm(names.attention_norm)) : std::nullopt,
                         .norm_first = options.norm_first,
                         .dropout = block.family().dropout.attention_output ? config.dropout.hidden : 0},
            .options = {.heads = config.heads,
                        .dropout = config.dropout.attention,
                        .causal = options.causal,
                        .window = own.window + widening,
                        .frequencies = rotary_frequencies(own.rotary, config.head_size())}};
}

FeedForward declare_feed_forward(const Scope& block, int width) {
    const auto& config = block.config();
    const auto& names = block.names();
    const auto& places = block.family().dropout;
    const bool biased = config.blocks.feed_forward_bias;
    const bool apart = !names.gated_up.empty();
    return {.up = block.linear(names.up, config.hidden_size, config.blocks.gated && !apart ? 2 * width : width, biased),
            .activation = config.activation,
            .gated = config.blocks.gated,
            .gated_up =
                apart ? std::optional(block.linear(names.gated_up, config.hidden_size, width, biased)) : std::nullopt,
            .down = block.linear(names.down, width, config.hidden_size, biased),
            .residual = {.norm = block.norm(names.feed_forward_norm),
                         .norm_first = config.blocks.norm_first,
                         .dropout = places.feed_forward_output ? config.dropout.hidden : 0},
            .activation_dropout = places.activation ? config.dropout.activation : 0};
}

Network declare_plain_stack(const Scope& root) {
    const auto& config = root.config();
    const auto& names = root.names();
    const auto body = root / names.body;
    auto network = declare_stack(root, declare_projections);
    if (config.embedding_size != config.hidden_size) {
        network.embeddings.widen_after_norm = body.linear(names.widening, config.embedding_size, config.hidden_size);
    }
    if (!names.distance_bias.empty()) {
        const auto& table = body.table(names.distance_bias, spec::distance_buckets, config.heads);
        for (auto& block : network.blocks) {
            block.attention.distance_bias = &table;
        }
    }
    return network;
}

} // namespace

Network declare_network(const Scope& root) {
    switch (root.family().structure) {
    case spec::Structure::stack:
        return declare_plain_stack(root);
    case spec::Structure::encoder_decoder:
        return declare_encoder_decoder(root);
    case spec::Structure::deberta:
        return declare_deberta(root);
    case spec::Structure::deberta_v2:
        return declare_deberta_v2(root);
    }
    throw std::logic_error("unknown structure");
}

Network declare_stack(const Scope& root, const DeclareProjections& projections) {
    const auto& config = root.config();
    const auto& names = root.names();
    const auto body = root / names.body;
    Network network{.embeddings = declare_embeddings(body)};
    for (int index = 0; index < config.layers; ++index) {
        const auto block = (body / names.blocks).block(index);
        network.blocks.push_back(declare_block(block, projections(block), config.feed_forward_size));
    }
    if (!names.final_norm.empty()) {
        // The final norm counts as part of the top block, since `transformers` too gives that block's states after it.
        network.blocks.back().finish = [norm = body.in_layer(config.layers).norm(names.final_norm)](
                                           const at::Tensor& /*input*/, const at::Tensor& output, const Pass& pass) {
            return norm.in_precision(output, at::kFloat, pass.compute);
        };
    }
    network.head = declare_head(root);
    return network;
}

std::unique_ptr<SeparateProjections> declare_separate_projections(const Scope& block) {
    const auto& config = block.config();
    const auto& names = block.names();
    const auto layer = [&](std::string_view name, int heads) {
        return block.linear(name, config.hidden_size, heads * config.head_size(), config.blocks.projection_bias);
    };
    auto layers = std::make_unique<SeparateProjections>();
    layers->query = layer(names.query, config.heads);
    layers->key = layer(names.key, config.key_heads());
    layers->value = layer(names.value, config.key_heads());
    if (!names.query_norm.empty()) {
        layers->query_norm = block.norm(names.query_norm, config.head_size());
        layers->key_norm = block.norm(names.key_norm, config.head_size());
    }
    return layers;
}

Block declare_block(const Scope& block, std::unique_ptr<Projections> projections, int feed_forward_size) {
    return {.attention = declare_attention(block, std::move(projections)),
            .feed_forward = declare_feed_forward(block, feed_forward_size)};
}

std::optional<Head> declare_head(const Scope& root) {
    if (root.classes() == 0) {
        return std::nullopt;
    }
    const auto& config = root.config();
    const auto& names = root.names();
    const auto& places = root.family().dropout;
    const auto first = root.with_role(root.family().has_pooler ? Role::pooler : Role::head);
    const int width = config.hidden_size;
    Head head{.activation = config.head_activation,
              .input_dropout = places.head_input ? config.dropout.head_input : 0,
              .output_dropout = places.head_output ? config.dropout.head_output : 0};
    if (!names.head_dense.empty()) {
        head.dense = first.linear(names.head_dense, width, width, config.head_dense_bias);
    }
    if (!names.head_norm.empty()) {
        head.norm = first.norm(names.head_norm);
    }
    head.output = root.with_role(Role::head).linear(names.head_output, width, root.classes(), config.head_output_bias);
    return head;
}

} // namespace eigenscope::model
