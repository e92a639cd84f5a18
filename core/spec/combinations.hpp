#pragma once

#include "core/spec/methods.hpp"

// Which methods may train one model together.
namespace eigenscope::spec {

/// Why `companion` can never go in the `with` of `method`; empty if some settings of theirs allow it.
std::string why_not_combined(const std::string& method, const std::string& companion);

/// Throws InputError, with the reason, unless `method` and all that it is `with` make sense together. All values are
/// resolved.
void check_combination(const ModelConfig& model, const std::string& method, const Values& parameters,
                       const MethodValues& with);

} // namespace eigenscope::spec
