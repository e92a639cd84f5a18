#pragma once

#include "core/model/compute.hpp"
#include "core/model/kernels/dropout.hpp"
#include "core/model/packing.hpp"

namespace eigenscope::model {

/// What every layer needs to know about the forward pass that it is part of.
struct Pass {
    const Compute& compute;
    const Packing& packing;
    Dropout& dropout;
};

} // namespace eigenscope::model
