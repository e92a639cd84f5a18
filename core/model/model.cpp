#include "core/model/model.hpp"

#include "core/base/error.hpp"
#include "core/model/structures/structures.hpp"

#include <algorithm>

namespace eigenscope::model {
namespace {

/// A decoder's input: each row moved one place to the right.
std::vector<spec::Tokens> shifted_right(std::span<const spec::Tokens> rows, int start_id) {
    std::vector<spec::Tokens> shifted(rows.begin(), rows.end());
    for (auto& row : shifted) {
        row.ids.pop_back();
        row.ids.insert(row.ids.begin(), start_id);
    }
    return shifted;
}

/// Returns how many tokens it added.
std::int64_t pad(spec::Tokens& row, std::int64_t length, int pad_id) {
    const auto added = std::max<std::int64_t>(0, length - std::ssize(row.ids));
    row.ids.insert(row.ids.end(), added, pad_id);
    row.type_ids.resize(row.ids.size());
    return added;
}

/// How many of a row's real tokens follow the last that is not `id`. If all are `id`, the head reads the first.
std::int64_t trailing(std::span<const std::int32_t> ids, int id) {
    return std::find_if(ids.rbegin(), ids.rend() - 1, [&](auto own) { return own != id; }) - ids.rbegin();
}

} // namespace

Model::Model(spec::ModelConfig config, int classes, Compute compute)
    : config_(std::move(config)), compute_(std::move(compute)),
      network_(declare_network(Scope(config_, classes, weights_))) {
    if (config_.prompt_tokens > 0) {
        add_prompt(config_.prompt_tokens).aliases = {"prompt_embeddings"};
    } else if (config_.prefix_tokens > 0) {
        add_prefix(config_.prefix_tokens).aliases = {"prompt_embeddings"};
    }
}

Weight& Model::add_weight(std::string name, Role role, const at::Tensor& value) {
    return weights_.emplace_back(Weight{
        .name = std::move(name), .shape = value.sizes().vec(), .role = role, .value = value.to(compute_.device)});
}

Weight& Model::add_prompt(int tokens) {
    auto& table = weights_.emplace_back(
        Weight{.name = "prompt", .shape = {tokens, config_.embedding_size}, .role = Role::adapter});
    network_.embeddings.prompt = &table;
    return table;
}

Weight& Model::add_prefix(int tokens) {
    const std::int64_t keys_and_values = std::int64_t{2} * config_.key_heads() * config_.head_size();
    auto& table = weights_.emplace_back(
        Weight{.name = "prefix", .shape = {tokens, config_.layers * keys_and_values}, .role = Role::adapter});
    for (std::int64_t index = 0; auto& block : network_.blocks) {
        block.attention.prefix = &table;
        block.attention.prefix_column = index++ * keys_and_values;
    }
    network_.embeddings.first_position += tokens;
    return table;
}

const Weight* Model::learned_tokens() const {
    const auto* prompt = network_.embeddings.prompt;
    return prompt != nullptr ? prompt : network_.blocks.front().attention.prefix;
}

std::int64_t Model::longest_row() const {
    return config_.max_tokens - (learned_tokens() != nullptr ? learned_tokens()->shape.front() : 0);
}

void Model::check_rows(std::span<const spec::Tokens> rows) const {
    const auto longest = longest_row();
    for (std::size_t number = 1; const auto& [ids, type_ids] : rows) {
        if (ids.empty() || std::ssize(ids) > longest) {
            throw InputError("row {} has {} tokens, but the model takes 1 to {}", number, ids.size(), longest);
        }
        if (const auto [low, high] = std::ranges::minmax(ids); low < 0 || high >= config_.vocabulary_size) {
            throw InputError("row {} has the token id {}, outside the model's vocabulary of {}; use the model's own "
                             "tokeniser",
                             number, low < 0 ? low : high, config_.vocabulary_size);
        }
        if (config_.token_types > 0 &&
            (type_ids.size() != ids.size() || std::ranges::max(type_ids) >= config_.token_types)) {
            throw InputError("row {} needs a token type below {} for each token; use the model's own tokeniser", number,
                             config_.token_types);
        }
        if (network_.decoder_embeddings && ids.back() != config_.decoder.end_id) {
            throw InputError("row {} does not end with the token {}, where the head reads; use the model's own "
                             "tokeniser",
                             number, config_.decoder.end_id);
        }
        ++number;
    }
}

Inputs Model::pack(std::span<const spec::Tokens> rows, std::vector<std::int64_t> padding, std::int64_t longest,
                   const Compute& compute) const {
    const auto prompt_length = network_.embeddings.prompt_length();
    std::vector<std::int64_t> lengths;
    std::vector<std::int64_t> skipped;
    for (const auto& row : rows) {
        // After a prompt, `transformers` sees vectors rather than ids, and so skips no token.
        if (config_.skipped_id >= 0 && prompt_length == 0) {
            const auto real = std::ssize(row.ids) - (padding.empty() ? 0 : padding[lengths.size()]);
            skipped.push_back(trailing(std::span(row.ids).first(real), config_.skipped_id));
        }
        lengths.push_back(prompt_length + std::ssize(row.ids));
    }
    const auto& decoder = network_.decoder_embeddings;
    const auto read_token = decoder || config_.reads_last ? ReadToken::last : ReadToken::first;
    return {.packing = {std::move(lengths), read_token, compute, std::move(padding), prompt_length + longest, skipped},
            .encoder = network_.embeddings.upload(rows, compute),
            .decoder =
                decoder ? decoder->upload(shifted_right(rows, config_.decoder.start_id), compute) : TokenIndices(),
            .rows = std::ssize(rows)};
}

Inputs Model::upload(std::span<const spec::Tokens> rows, const std::optional<BatchSize>& size,
                     const Compute& compute) const {
    if (!size) {
        return pack(rows, {}, 0, compute);
    }
    auto inputs = pack(with_filler(rows, *size), {}, size->longest, compute);
    inputs.rows = size->rows;
    return inputs;
}

Output Model::forward(std::span<const spec::Tokens> rows, const Request& request) const {
    if (request.padded_length == 0) {
        return forward(pack(rows, {}, 0, compute_), request);
    }
    std::vector<spec::Tokens> padded(rows.begin(), rows.end());
    std::vector<std::int64_t> padding;
    padding.reserve(rows.size());
    for (auto& row : padded) {
        padding.push_back(pad(row, request.padded_length, config_.pad_id >= 0 ? config_.pad_id : config_.filler_id));
    }
    return forward(pack(padded, std::move(padding), 0, compute_), request);
}

Output Model::forward(const Inputs& inputs, const Request& request) const {
    Output output{.packing = inputs.packing};
    const auto& packing = output.packing;
    Dropout dropout(request.dropout_seed, compute_);
    const Pass pass{.compute = compute_, .packing = packing, .dropout = dropout};
    const auto is_wanted = [&](int layer) { return std::ranges::count(request.layers, layer) > 0; };
    const int depth = request.stop_after.value_or(config_.layers);

    at::Tensor states;
    at::Tensor encoded;
    for (int layer = 0; layer < depth; ++layer) {
        states = layer == 0 ? network_.embeddings(inputs.encoder, request.edit_words, pass)
                            : network_.blocks[layer - 1](states, states, encoded, pass);
        if (is_wanted(layer)) {
            output.states[layer] = states;
        }
        if (layer == config_.layers - config_.decoder.layers) {
            encoded = states;
            states = (*network_.decoder_embeddings)(inputs.decoder, {}, pass);
        }
    }

    const auto& last = network_.blocks[depth - 1];
    const bool averages = depth == config_.layers && config_.head_pooling == spec::Pooling::mean;
    // Attention takes a row's single query to be that of its first token, or if it is causal, of its last.
    const bool all_at_once =
        averages || !spec::is_plain_decoder_or_encoder(config_) || (is_wanted(depth) && !dropout.is_on());
    const auto top = last(all_at_once ? states : packing.read(states), states, encoded, pass);
    const auto read = all_at_once ? packing.read(top) : top;
    output.cls = read.narrow(0, 0, inputs.rows);
    if (depth == config_.layers) {
        output.pooled = averages ? packing.real_mean(top).narrow(0, 0, inputs.rows) : output.cls;
    }
    if (network_.head && !request.stop_after) {
        output.logits = (*network_.head)(output.pooled, dropout);
    }
    if (is_wanted(depth)) {
        // Under dropout the other tokens come after the head, so that asking for them changes none of its masks.
        output.states[depth] = all_at_once ? top : packing.with_read(last(states, states, encoded, pass), read);
    }
    return output;
}

} // namespace eigenscope::model
