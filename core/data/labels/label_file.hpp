#pragma once

#include "core/data/reader.hpp"

namespace eigenscope::data {

struct LabelFile {
    /// One label for each row of the embeddings, and an empty string for an unlabelled row. The vector is empty if the
    /// file holds no classes.
    std::vector<std::string> labels;
    /// The label column's name; unset for a bare list.
    std::optional<std::string> column;
    std::vector<std::string> notes;
};

/// Reads the labels of `rows` embeddings from a NumPy vector, a file with one label per line, or the label column of
/// anything that `read_dataset` reads. No row is ever left out, as each belongs to a vector. Throws InputError.
LabelFile read_label_file(const std::filesystem::path& path, std::size_t rows, ReadOptions options = {});

} // namespace eigenscope::data
