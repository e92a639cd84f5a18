#pragma once

#include "core/data/reader.hpp"
#include "core/store/snapshot.hpp"

// Embeddings and their labels, from files of the user's. Readers' notes go to `progress`.
namespace eigenscope::study {

/// An HDF5 embedding set, or as its `cls` any matrix that `data::read_vector_file` reads. `split` is for HDF5 only.
/// With `labels`, those replace the file's own.
store::EmbeddingSet read_embeddings(const std::filesystem::path& path, const std::string& split = {},
                                    const std::filesystem::path& labels = {}, const data::ReadOptions& reading = {},
                                    const Progress& progress = {});

/// Gives each row its label, or none for an empty one. Predictions follow their names.
void set_labels(store::EmbeddingSet& set, const std::vector<std::string>& labels);

/// By its name or its first bytes.
bool is_hdf5(const std::filesystem::path& path);

} // namespace eigenscope::study
