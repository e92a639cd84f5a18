#pragma once

#include "core/base/gram.hpp"
#include "core/run/run_context.hpp"
#include "core/store/events.hpp"
#include "core/store/snapshot.hpp"

// Encodes a split's rows into a snapshot, and measures the snapshot's spectra and diversity.
namespace eigenscope::run {

enum class Coverage { probe_rows, all_rows };

/// Encodes the rows. The result's `layers` holds the probe rows' vectors of every layer, including the top one. The
/// logits have no names yet, and the spectra are not yet measured.
store::SplitSnapshot encode_split(const train::LoadedModel& model, int top_layer, const store::Split& split,
                                  const TokenisedRows& rows, Coverage coverage, const Progress& progress);

/// Encodes the rows at `positions`, and returns the top layer and the given lower `layers`.
using RowEncoder = std::function<spec::Encoding(const std::vector<std::size_t>& positions,
                                                const std::vector<int>& layers, const Progress& progress)>;

/// Builds a snapshot from the vectors that `encode` supplies. It does not read the rows' tokens.
store::SplitSnapshot encode_split(const RowEncoder& encode, int top_layer, const store::Split& split,
                                  const TokenisedRows& rows, Coverage coverage, const Progress& progress);

/// CKA is measured against `pretrained`. If that is null, the snapshot itself is taken as the pre-trained one.
void measure_spectra(store::SplitSnapshot& snapshot, const store::SplitSnapshot* pretrained, const Progress& progress,
                     const FormGram& form_gram = {});

store::Diversity diversity_of(std::size_t rows, const std::vector<double>& gram, double mean_norm);

} // namespace eigenscope::run
