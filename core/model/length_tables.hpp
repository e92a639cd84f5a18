#pragma once

#include "core/model/compute.hpp"

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <functional>
#include <map>

namespace eigenscope::model {

/// Caches on the device a table that depends only on the rows' length. A version is made for each power of two, and
/// none is ever freed, since a CUDA graph may read it. Each table needs its own object.
class LengthTables {
public:
    /// The first `length` rows of what `make` gives for a length.
    at::Tensor by_position(std::int64_t length, const std::function<at::Tensor(std::int64_t)>& make) const;
    /// The value of `index_of` for each distance from 1 − length to length − 1.
    at::Tensor by_distance(std::int64_t length, const std::function<std::int64_t(std::int64_t)>& index_of,
                           const Compute& compute) const;

private:
    const at::Tensor& covering(std::int64_t length, const std::function<at::Tensor(std::int64_t)>& make) const;

    mutable std::map<std::int64_t, at::Tensor> tables_;
};

} // namespace eigenscope::model
