#pragma once

#include "core/model/network.hpp"
#include "core/model/structures/scope.hpp"

#include <functional>
#include <memory>

// Builds a model's layers from its family's description.
namespace eigenscope::model {

Network declare_network(const Scope& root);

/// Declares a block's queries, keys and values, in the block's scope.
using DeclareProjections = std::function<std::unique_ptr<Projections>(const Scope& block)>;

/// Declares the embeddings, the blocks and the head.
Network declare_stack(const Scope& root, const DeclareProjections& projections);
Network declare_encoder_decoder(const Scope& root);
Network declare_deberta(const Scope& root);
Network declare_deberta_v2(const Scope& root);

/// The parts of a stack.
std::unique_ptr<SeparateProjections> declare_separate_projections(const Scope& block);
Block declare_block(const Scope& block, std::unique_ptr<Projections> projections, int feed_forward_size);
/// Returns nothing for a model without classes.
std::optional<Head> declare_head(const Scope& root);

} // namespace eigenscope::model
