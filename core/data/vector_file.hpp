#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"

#include <filesystem>
#include <optional>

// Embeddings that other programs wrote: .npy, .npz, and numbers as text, such as the Embedding Projector's vectors.tsv.
namespace eigenscope::data {

struct VectorFile {
    Matrix vectors;
    /// The path of the array of labels that an .npz holds beside them.
    std::optional<std::filesystem::path> labels;
    std::vector<std::string> notes;
};

/// The content tells the format. A path may continue into an .npz: "x.npz/hidden". Throws InputError.
VectorFile read_vector_file(const std::filesystem::path& path);

/// Whether a file starts as one of those does, rather than as a table or a vector of labels. Never throws.
bool starts_with_vectors(const std::filesystem::path& path);

} // namespace eigenscope::data
