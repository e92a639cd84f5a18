#pragma once

#include "core/base/gram.hpp"
#include "core/run/run_context.hpp"
#include "core/store/events.hpp"
#include "core/store/snapshot.hpp"

// From a model and a split's rows to a snapshot, and from that to diversity.
namespace eigenscope::run {

enum class Coverage { probe_rows, all_rows };

/// Encodes the rows, with the probe rows' vectors of every layer, the top included, in `layers`. The logits are as the
/// model gave them, unnamed, and there are no spectra yet.
store::SplitSnapshot encode_split(const train::LoadedModel& model, int top_layer, const store::Split& split,
                                  const TokenisedRows& rows, Coverage coverage, const Progress& progress);

/// Encodes the rows at those positions: the top layer, and the given ones below it.
using RowEncoder = std::function<spec::Encoding(const std::vector<std::size_t>& positions,
                                                const std::vector<int>& layers, const Progress& progress)>;

/// The same for vectors that come from elsewhere. It reads no tokens.
store::SplitSnapshot encode_split(const RowEncoder& encode, int top_layer, const store::Split& split,
                                  const TokenisedRows& rows, Coverage coverage, const Progress& progress);

/// `pretrained` is what CKA compares with; without it the model is the pre-trained one.
void measure_spectra(store::SplitSnapshot& snapshot, const store::SplitSnapshot* pretrained, const Progress& progress,
                     const FormGram& form_gram = {});

store::Diversity diversity_of(std::size_t rows, const std::vector<double>& gram, double mean_norm);

} // namespace eigenscope::run
