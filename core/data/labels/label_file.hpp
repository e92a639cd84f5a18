#pragma once

#include "core/data/reader.hpp"

namespace eigenscope::data {

struct LabelFile {
    /// One for each row of the embeddings, and empty where a row has none. No entries if the file holds no classes.
    std::vector<std::string> labels;
    /// Nothing for a bare list.
    std::optional<std::string> column;
    std::vector<std::string> notes;
};

/// The labels of so many rows of embeddings: a NumPy vector, one label a line, or the label column of anything that
/// `read_dataset` reads. No row is ever left out, as each belongs to a vector. Throws InputError.
LabelFile read_label_file(const std::filesystem::path& path, std::size_t rows, ReadOptions options = {});

} // namespace eigenscope::data
