#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"

#include <filesystem>
#include <optional>

// Embeddings that other programs wrote: .npy, .npz, and numbers as text, such as the Embedding Projector's vectors.tsv.
namespace eigenscope::data {

struct VectorFile {
    Matrix vectors;
    /// The path of the array of labels, if an .npz holds one beside the vectors.
    std::optional<std::filesystem::path> labels;
    std::vector<std::string> notes;
};

/// Detects the format from the content. A path may continue into an .npz, as in "x.npz/hidden". Throws InputError.
VectorFile read_vector_file(const std::filesystem::path& path);

/// Whether a file starts like a file of embeddings, rather than like a table or a vector of labels. Never throws.
bool starts_with_vectors(const std::filesystem::path& path);

} // namespace eigenscope::data
