#pragma once

#include "core/model/block.hpp"
#include "core/model/embeddings.hpp"
#include "core/model/layers.hpp"

#include <optional>
#include <vector>

namespace eigenscope::model {

/// A model's layers, as its family arranges them. Methods may alter them.
struct Network {
    Embeddings embeddings;
    /// The encoder's blocks, followed by the decoder's.
    std::vector<Block> blocks;
    std::optional<Embeddings> decoder_embeddings;
    std::optional<Head> head;

    /// The query and value layers of every self-attention and cross-attention.
    std::vector<Linear*> query_and_value_layers() const;
};

} // namespace eigenscope::model
