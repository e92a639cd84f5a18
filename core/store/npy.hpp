#pragma once

#include "core/base/matrix.hpp"
#include "core/store/snapshot.hpp"

#include <filesystem>
#include <string>
#include <string_view>

namespace eigenscope::store {

/// A NumPy array of floats, integers or booleans, in either byte and axis order, rounded to float32. A vector becomes
/// one column. Throws InputError, which names `source`, for anything else; pickled objects are never read.
Matrix parse_npy(std::string_view bytes, const std::string& source);

/// An HDF5 embedding set, or a .npy matrix as the `cls` of a set without labels. `group` is for HDF5 only.
EmbeddingSet read_embeddings(const std::filesystem::path& path, const std::string& group = {});

/// Labels a set from a .npy vector of whole numbers, with −1 for none, or from a text file of one label a line.
void read_labels(const std::filesystem::path& path, EmbeddingSet& set);

} // namespace eigenscope::store
