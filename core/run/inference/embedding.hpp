#pragma once

#include "core/data/dataset.hpp"
#include "core/run/models/model_source.hpp"

namespace eigenscope::run {

/// Embeds a data set's texts. The set has logits only if the model has a trained head, and `embedding` only if it comes
/// from sentence-transformers. Without a `max_length`, such a model reads as many tokens as its files say. Throws
/// InputError if the model does not support `max_length`.
store::EmbeddingSet embed_dataset(const ModelSource& source, const data::Dataset& dataset,
                                  std::optional<int> max_length, bool mean_padding, const Progress& progress);

} // namespace eigenscope::run
