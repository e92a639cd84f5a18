#pragma once

#include "core/spec/model_config.hpp"
#include "core/spec/parameter.hpp"

#include <vector>

namespace eigenscope::spec {

// The values of Method::parameters and Method::check.
std::vector<Parameter> consolidation_parameters(const ModelConfig& model);
std::vector<Parameter> r3f_parameters(const ModelConfig& model);
std::vector<Parameter> augmentation_parameters(const ModelConfig& model);
std::vector<Parameter> reinit_parameters(const ModelConfig& model);
std::vector<Parameter> head_only_parameters(const ModelConfig& model);
std::vector<Parameter> contrastive_parameters(const ModelConfig& model);
std::vector<Parameter> linear_probing_parameters(const ModelConfig& model);
std::vector<Parameter> mixout_parameters(const ModelConfig& model);
std::vector<Parameter> interpolation_parameters(const ModelConfig& model);
std::vector<Parameter> lora_parameters(const ModelConfig& model);
std::vector<Parameter> prefix_parameters(const ModelConfig& model);
std::vector<Parameter> prompt_parameters(const ModelConfig& model);

void check_contrastive(const ModelConfig& model, const Values& parameters, const Values& training);
void check_prefix(const ModelConfig& model, const Values& parameters, const Values& training);
void check_prompt(const ModelConfig& model, const Values& parameters, const Values& training);

} // namespace eigenscope::spec
