#pragma once

#include "app/commands/read_options.hpp"
#include "core/analysis/neighbours.hpp"
#include "core/spec/pooling.hpp"
#include "core/study/vectors/embedding_files.hpp"

#include <CLI/CLI.hpp>

namespace eigenscope::app {

/// The arguments shared by the commands that read embeddings: the file X, and the choice of vectors and labels.
struct EmbeddingOptions {
    std::string file;
    std::string pooling = "cls";
    std::string split;
    std::string labels;
    data::ReadOptions reading;

    void add_to(CLI::App& command) {
        command
            .add_option("X", file,
                        "The embeddings: an HDF5 file from `embed`, a run's snapshot, or a .npy, .npz, TSV or CSV "
                        "file")
            ->required();
        command.add_option("--pooling", pooling, "Whether to read the [CLS] or the [MEAN] vectors of an HDF5 file")
            ->check(CLI::IsMember({"cls", "mean"}))
            ->capture_default_str();
        command.add_option("--split", split, "The split to read if X is a run's snapshot (default: eval)");
        command.add_option("--labels", labels,
                           "A file of the rows' labels: a .npy vector, a text file with one per line, or a table");
        add_label_options(command, reading);
    }

    store::EmbeddingSet read(const Progress& progress) const {
        return study::read_embeddings(file, split, labels, reading, progress);
    }

    const Matrix& vectors_of(const store::EmbeddingSet& set, const std::string& source) const {
        const Matrix& vectors = spec::pooled(set, spec::pooling_named(pooling));
        if (vectors.empty()) {
            throw InputError("{} holds no '{}' vectors; {}", source, pooling,
                             pooling != "cls"    ? "leave out --pooling"
                             : !set.mean.empty() ? "pass --pooling mean"
                                                 : "a study keeps them unless it has [storage] vectors = false");
        }
        try {
            analysis::require_finite(vectors);
        } catch (const InputError& error) {
            throw InputError("{}: {}", source, error.what());
        }
        return vectors;
    }
};

} // namespace eigenscope::app
