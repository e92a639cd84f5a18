#pragma once

#include "core/model/block.hpp"
#include "core/model/layers.hpp"
#include "core/model/weights.hpp"
#include "core/spec/model_config.hpp"

#include <memory>
#include <string>
#include <string_view>

namespace eigenscope::model {

/// A place in a checkpoint's tree of names. Families declare their layers through it, with the configuration's sizes
/// and rates.
class Scope {
public:
    Scope(const spec::ModelConfig& config, int classes, Weights& weights)
        : config_(&config), classes_(classes), weights_(&weights) {}

    const spec::ModelConfig& config() const { return *config_; }

    Scope operator/(std::string_view name) const;
    /// The place of the block `index` in this list, which is the model's layer `layers_below + index + 1`.
    Scope block(int index, int layers_below = 0) const;

    Weight& weight(std::string_view name, spec::Shape shape) const;
    Weight& table(std::string_view name, int rows, int columns) const;
    Linear linear(std::string_view name, int inputs, int outputs) const;
    Linear linear_without_bias(std::string_view name, int inputs, int outputs) const;
    /// From the model's width to the same.
    Linear square(std::string_view name) const;
    LayerNorm norm(std::string_view name) const { return norm(name, config_->hidden_size); }
    LayerNorm norm(std::string_view name, int width) const;

    std::unique_ptr<SeparateProjections> projections(std::string_view query, std::string_view key,
                                                     std::string_view value) const;
    Attention attention(std::unique_ptr<Projections> inputs, std::string_view output, std::string_view norm_name) const;
    FeedForward feed_forward(std::string_view up, std::string_view down, std::string_view norm_name, int width) const;
    /// Empty for a model without classes.
    std::optional<Head> head(std::string_view dense, std::string_view output, double input_dropout,
                             Role dense_role = Role::head) const;

private:
    Scope with_role(Role role) const;

    const spec::ModelConfig* config_;
    int classes_;
    Weights* weights_;
    std::string prefix_;
    Role role_ = Role::body;
    int layer_ = 0;
};

} // namespace eigenscope::model
