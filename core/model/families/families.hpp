#pragma once

#include "core/model/families/scope.hpp"
#include "core/model/network.hpp"

#include <memory>
#include <vector>

namespace eigenscope::model {

/// Declares the layers of the family that the scope's configuration names.
Network declare_network(const Scope& root);

Network declare_bart(const Scope& root);
Network declare_bert(const Scope& root);
Network declare_deberta(const Scope& root);
Network declare_deberta_v2(const Scope& root);
Network declare_distilbert(const Scope& root);
Network declare_electra(const Scope& root);
Network declare_roberta(const Scope& root);

/// BERT's parts, which most families have under the same names. `body` is the place of the family's prefix.
Embeddings bert_embeddings(const Scope& body, int norm_width);
std::vector<Block> bert_blocks(const Scope& body);
/// With other projections, declared at each block's `attention.self`.
std::vector<Block> bert_blocks(const Scope& body,
                               const std::function<std::unique_ptr<Projections>(const Scope&)>& projections);

} // namespace eigenscope::model
