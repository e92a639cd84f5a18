#pragma once

#include "core/spec/methods.hpp"

// The parameters that REPINA-I and REPINA-MLP share.
namespace eigenscope::spec {

std::vector<Parameter> repina_identity_parameters(const ModelConfig& model);
std::vector<Parameter> repina_mlp_parameters(const ModelConfig& model);

/// Leaves one of `lambda` and `strength` set. With `lambda` or Glorot initialisation, the default layer and pooling are
/// the paper's.
void settle_repina(const ModelConfig& model, const Values& given, Values& resolved);
void check_repina(const ModelConfig& model, const Values& parameters, const Values& training);
std::string repina_remedy(const ModelConfig& model, const Values& parameters, Imbalance imbalance);

} // namespace eigenscope::spec
