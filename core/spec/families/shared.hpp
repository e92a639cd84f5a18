#pragma once

#include "core/spec/config_file.hpp"
#include "core/spec/family.hpp"

#include <functional>

// Helpers that several model families share. Each reader starts from the values that `transformers` takes for the keys
// that a config.json leaves out.
namespace eigenscope::spec {

#define FAMILY(name) Family declare_##name();
#include "core/spec/families/list.inc"
#undef FAMILY

/// Reads BERT's keys on top of a family's defaults, which `config` holds.
ModelConfig read_encoder(const ConfigFile& file, ModelConfig config);
/// Returns BERT's weight names for the body, and RoBERTa's for the head.
WeightNames bert_names(std::string_view body);
/// Starts the position ids after `pad_id`, as RoBERTa does.
void count_positions_after_padding(ModelConfig& config);

/// Reads `rope_parameters`, or the older `rope_scaling`. `base` applies if they have no `rope_theta`.
Rotary read_rotary(const ConfigFile& settings, double base);
/// Returns whether each block uses a sliding window, from `layer_types` or else from `fallback` of the block's index.
std::vector<bool> read_sliding_layers(const ConfigFile& file, int layers, const std::function<bool(int)>& fallback);

} // namespace eigenscope::spec
