#pragma once

#include "core/model/filler.hpp"
#include "core/model/network.hpp"
#include "core/spec/model_config.hpp"
#include "core/spec/tokens.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace eigenscope::model {

/// All that a pass reads of a batch, on the device.
struct Inputs {
    Packing packing;
    TokenIndices encoder;
    TokenIndices decoder;
    /// The number of rows, not counting filler.
    std::int64_t rows;
};

struct Request {
    /// Dropout is on if there is a seed, and its masks depend on nothing else in the request. See also Dropout.
    std::optional<std::uint64_t> dropout_seed;
    /// The layers whose states are wanted for every token. If the last layer is not among them, its block computes only
    /// the tokens that the head reads.
    std::vector<int> layers;
    /// If set, the pass stops after this block, and gives no logits.
    std::optional<int> stop_after;
    /// An optional change to the encoder's word vectors.
    WordEdit edit_words;
    /// If not 0, rows are padded to this length. That changes no real token, but the states then include the padding
    /// tokens.
    int padded_length = 0;
};

/// All tensors are float32. Filler rows appear only in `packing` and `states`, after the real rows.
struct Output {
    Packing packing;
    /// The requested layers, packed.
    std::map<int, at::Tensor> states;
    /// rows × d: the last block's states of the first tokens, or in a decoder, of the last.
    at::Tensor cls;
    /// rows × d: what the head reads, which is `cls` or the mean over the real tokens. It is undefined if the pass
    /// stops below the top layer.
    at::Tensor pooled;
    /// rows × classes; undefined without a head.
    at::Tensor logits;
};

/// A classifier of any family. Its weights are declared here and filled by the caller.
class Model {
public:
    /// With 0 classes it has no head.
    Model(spec::ModelConfig config, int classes, Compute compute);
    Model(const Model&) = delete;
    Model& operator=(const Model&) = delete;

    const spec::ModelConfig& config() const { return config_; }
    const Compute& compute() const { return compute_; }
    Network& network() { return network_; }
    const Network& network() const { return network_; }
    Weights& weights() { return weights_; }
    const Weights& weights() const { return weights_; }

    /// Adds a method's own weight, on the model's device.
    Weight& add_weight(std::string name, Role role, const at::Tensor& value);

    /// Adds the table of prompt tuning or prefix tuning, whose value the caller fills.
    Weight& add_prompt(int tokens);
    Weight& add_prefix(int tokens);
    /// The prompt's or the prefix's table, or null if the model has neither.
    const Weight* learned_tokens() const;

    /// The most tokens that a row may have.
    std::int64_t longest_row() const;
    /// Throws InputError for a row that the model cannot read.
    void check_rows(std::span<const spec::Tokens> rows) const;
    /// `rows` must not be empty, and must pass `check_rows`.
    Output forward(std::span<const spec::Tokens> rows, const Request& request) const;

    /// `forward` in two halves, of which only `upload` needs the host. It uploads through `compute`, and adds filler if
    /// it is given a `size`. The second half ignores `padded_length`.
    Inputs upload(std::span<const spec::Tokens> rows, const std::optional<BatchSize>& size,
                  const Compute& compute) const;
    Output forward(const Inputs& inputs, const Request& request) const;

private:
    /// If `longest` is 0, the length of the longest row is used.
    Inputs pack(std::span<const spec::Tokens> rows, std::vector<std::int64_t> padding, std::int64_t longest,
                const Compute& compute) const;

    spec::ModelConfig config_;
    Compute compute_;
    Weights weights_;
    Network network_;
};

} // namespace eigenscope::model
