#pragma once

#include "core/data/reader.hpp"
#include "core/store/snapshot.hpp"

// Embeddings and their labels, from files of the user's. Readers' notes go to `progress`.
namespace eigenscope::study {

/// Reads an HDF5 embedding set, or any matrix that `data::read_vector_file` reads, which becomes the set's `cls`.
/// `split` is for HDF5 only. The labels in the file `labels`, if given, replace the set's.
store::EmbeddingSet read_embeddings(const std::filesystem::path& path, const std::string& split = {},
                                    const std::filesystem::path& labels = {}, const data::ReadOptions& reading = {},
                                    const Progress& progress = {});

/// Gives each row its label, or none for an empty one. Predictions are matched to the new labels by name.
void set_labels(store::EmbeddingSet& set, const std::vector<std::string>& labels);

/// Decides by the file's extension or its first bytes.
bool is_hdf5(const std::filesystem::path& path);

} // namespace eigenscope::study
