#pragma once

#include "core/spec/methods.hpp"

// Parameters that several methods declare.
namespace eigenscope::spec {

Parameter lambda_parameter(double default_value, std::vector<Value> paper_grid);
/// Returns `lambda`, followed by the parameters of the noise on the word embeddings.
std::vector<Parameter> noise_parameters(Parameter lambda);
Parameter top_layers_parameter(const ModelConfig& model, std::string help, int default_value, int minimum);

} // namespace eigenscope::spec
