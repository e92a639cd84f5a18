#pragma once

#include "core/spec/family.hpp"

#include <string>

namespace eigenscope::model {

/// The Python class that an export brings where the family's classifier in `transformers` cannot hold its head.
struct OwnClass {
    const spec::Family& family;
    bool reads_mean = false;
    bool has_bias = false;

    bool is_needed() const { return reads_mean || has_bias; }
    /// A new model type makes `transformers` ask for this class, rather than silently computing something else.
    std::string model_type() const;
    std::string module_name() const { return reads_mean ? "mean_pooled" : "offset_head"; }
    std::string source() const;
};

} // namespace eigenscope::model
