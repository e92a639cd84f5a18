#pragma once

#include "core/base/matrix.hpp"

#include <map>

namespace eigenscope::spec {

/// One layer's sentence vectors, n × d each.
struct LayerVectors {
    /// The state at the position that the head reads.
    Matrix cls;
    /// The mean over all real tokens, special ones included.
    Matrix mean;
};

/// What a model makes of some rows, in evaluation mode and in their order.
struct Encoding {
    /// By layer, 0 being the embeddings' output. The last entry is always the top layer.
    std::map<int, LayerVectors> layers;
    /// n × classes; empty without a head.
    Matrix logits;

    const LayerVectors& top() const { return layers.rbegin()->second; }
};

} // namespace eigenscope::spec
