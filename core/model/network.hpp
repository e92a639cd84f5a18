#pragma once

#include "core/model/block.hpp"
#include "core/model/embeddings.hpp"
#include "core/model/layers.hpp"

#include <optional>
#include <string>
#include <vector>

namespace eigenscope::model {

/// A model's layers, as its family arranges them. Methods may alter them.
struct Network {
    /// The family's sequence classifier in `transformers`, and what the names of its body's weights start with.
    std::string class_name;
    std::string body_prefix;
    Embeddings embeddings;
    /// The encoder's, then the decoder's.
    std::vector<Block> blocks;
    std::optional<Embeddings> decoder_embeddings;
    std::optional<Head> head;

    /// Of every attention.
    std::vector<Linear*> query_and_value_layers() const;
};

} // namespace eigenscope::model
