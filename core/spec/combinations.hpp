#pragma once

#include "core/spec/methods.hpp"

// The rules for which methods may be combined in one run.
namespace eigenscope::spec {

/// Returns why `companion` can never go in the `with` of `method`, or an empty string if some settings allow it.
std::string why_not_combined(const std::string& method, const std::string& companion);

/// Throws InputError, with the reason, if `method` and the methods in `with` cannot be combined. All values must be
/// resolved.
void check_combination(const ModelConfig& model, const std::string& method, const Values& parameters,
                       const MethodValues& with);

} // namespace eigenscope::spec
