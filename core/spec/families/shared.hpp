#pragma once

#include "core/spec/config_file.hpp"
#include "core/spec/family.hpp"

#include <functional>

// What several families' files use. Each reader starts from the values that `transformers` takes for the keys that a
// config.json leaves out.
namespace eigenscope::spec {

#define FAMILY(name) Family declare_##name();
#include "core/spec/families/list.inc"
#undef FAMILY

/// BERT's keys, on top of a family's own defaults.
ModelConfig read_encoder(const ConfigFile& file, ModelConfig config);
/// BERT's names for the body, and RoBERTa's for the head.
WeightNames bert_names(std::string_view body);
/// As RoBERTa does.
void count_positions_after_padding(ModelConfig& config);

/// From `rope_parameters`, or the older `rope_scaling`. `base` holds where they state none.
Rotary read_rotary(const ConfigFile& settings, double base);
/// Whether each block has a window: from `layer_types`, or else by its index.
std::vector<bool> read_sliding_layers(const ConfigFile& file, int layers, const std::function<bool(int)>& fallback);

} // namespace eigenscope::spec
