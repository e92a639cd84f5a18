#pragma once

#include "core/base/matrix.hpp"

#include <map>

namespace eigenscope::spec {

/// One layer's sentence vectors, n × d each.
struct LayerVectors {
    /// The hidden state at the position that the head reads.
    Matrix cls;
    /// The mean over all real tokens, special ones included.
    Matrix mean;
};

/// A model's outputs for some rows, computed in evaluation mode and kept in the rows' order.
struct Encoding {
    /// The vectors by layer, where layer 0 is the embeddings' output. The last entry is always the top layer.
    std::map<int, LayerVectors> layers;
    /// n × classes; empty without a head.
    Matrix logits;
    /// What the modules of sentence-transformers make of the top layer, if they were asked for.
    Matrix embedding;

    const LayerVectors& top() const { return layers.rbegin()->second; }
};

} // namespace eigenscope::spec
