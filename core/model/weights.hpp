#pragma once

#include "core/spec/tensors.hpp"

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

namespace eigenscope::model {

enum class Role {
    body,
    /// The head's first layer where it is pre-trained with the body, as BERT's and ModernBERT's are.
    pooler,
    head,
    /// Added by a method, and needed to run the trained model.
    adapter,
    /// Added by a method, and needed only while it trains.
    auxiliary,
};

/// One named float32 tensor. Layers point to their weights, which are filled once the whole model is declared.
struct Weight {
    /// The name in the state dict of the family's sequence classifier in `transformers`.
    std::string name;
    spec::Shape shape;
    Role role = Role::body;
    /// The block that it belongs to, counted from 1; 0 outside the blocks.
    int layer = 0;
    /// Other names that a checkpoint may store it under.
    std::vector<std::string> aliases;
    /// Whether it is a linear layer's matrix.
    bool linear = false;
    /// Whether checkpoint files hold it as in × out.
    bool stored_transposed = false;
    bool trained = true;
    /// Whether its first value came from the checkpoint.
    bool pretrained = false;
    at::Tensor value;
    /// The bfloat16 copy, once a product has asked for one. Code that changes `value` must update this copy too.
    mutable at::Tensor rounded;

    /// If set, this maps a linear layer's matrix to the one that is used in a pass with gradients.
    std::function<at::Tensor(const at::Tensor&)> perturb;

    /// If only some rows of a table can change, these are their ascending indices and a copy of those rows. The copy is
    /// trained in the table's place, so that gradients and optimiser state take no memory for the other rows.
    std::vector<std::int64_t> live_rows;
    at::Tensor live_index;
    at::Tensor live_value;

    /// The tensor that receives gradients.
    const at::Tensor& leaf() const { return live_value.defined() ? live_value : value; }
    /// Whether it is a matrix or a table, rather than a bias or a layer norm's gain.
    bool is_matrix() const { return shape.size() > 1; }

    /// The value in a product's precision, without a gradient of its own.
    const at::Tensor& value_in(at::ScalarType precision) const;
    void train_only_rows(std::vector<std::int64_t> rows);
    void copy_live_rows_to_table() const;
    /// Overwrites the value and its copies, which all stay where they are in memory.
    void assign(const at::Tensor& values) const;
};

/// A deque, so that adding a weight moves no other.
using Weights = std::deque<Weight>;

std::uint64_t bytes_of(const Weights& weights);

/// The values are drawn on the CPU, so that a seed gives the same ones on every device.
at::Tensor draw_normal(at::IntArrayRef shape, double deviation, std::uint64_t seed);
/// The values lie between −bound and bound.
at::Tensor draw_uniform(at::IntArrayRef shape, double bound, std::uint64_t seed);

/// What an untrained layer starts from: normal matrices, zero biases and unit gains. It depends on the seed and the
/// weight's name alone.
at::Tensor fresh_value(const Weight& weight, double deviation, std::uint64_t seed);

} // namespace eigenscope::model
