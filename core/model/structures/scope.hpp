#pragma once

#include "core/model/layers.hpp"
#include "core/model/weights.hpp"
#include "core/spec/family.hpp"

#include <string>
#include <string_view>

namespace eigenscope::model {

/// A place in a checkpoint's tree of names, through which weights are declared.
class Scope {
public:
    Scope(const spec::ModelConfig& config, int classes, Weights& weights)
        : config_(&config), family_(&spec::family_of(config)), classes_(classes), weights_(&weights) {}

    const spec::ModelConfig& config() const { return *config_; }
    const spec::Family& family() const { return *family_; }
    const spec::WeightNames& names() const { return family_->names; }
    /// The number of the head's outputs, or 0 for a model without a head.
    int classes() const { return classes_; }
    /// The block that this place is in, counted from 1; 0 outside the blocks.
    int layer() const { return layer_; }

    Scope operator/(std::string_view name) const;
    /// The place of the block `index` in this list, which is the model's layer `layers_below + index + 1`.
    Scope block(int index, int layers_below = 0) const;
    Scope in_layer(int layer) const;
    Scope with_role(Role role) const;

    Weight& weight(std::string_view name, spec::Shape shape) const;
    Weight& table(std::string_view name, int rows, int columns) const;
    Linear linear(std::string_view name, int inputs, int outputs, bool biased = true) const;
    /// A linear layer whose input and output both have the model's width.
    Linear square(std::string_view name) const { return linear(name, config_->hidden_size, config_->hidden_size); }
    LayerNorm norm(std::string_view name) const { return norm(name, config_->hidden_size); }
    LayerNorm norm(std::string_view name, int width) const;

private:
    const spec::ModelConfig* config_;
    const spec::Family* family_;
    int classes_;
    Weights* weights_;
    std::string prefix_;
    Role role_ = Role::body;
    int layer_ = 0;
};

} // namespace eigenscope::model
