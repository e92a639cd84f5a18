#pragma once

#include "app/commands/read_options.hpp"
#include "core/analysis/neighbours.hpp"
#include "core/spec/pooling.hpp"
#include "core/study/vectors/embedding_files.hpp"

#include <CLI/CLI.hpp>

namespace eigenscope::app {

/// The argument X of the commands that read embeddings, and its labels.
struct EmbeddingOptions {
    std::string file;
    std::string pooling = "cls";
    std::string split;
    std::string labels;
    data::ReadOptions reading;

    void add_to(CLI::App& command) {
        command.add_option("X", file, "An HDF5 embedding set or snapshot, .npy, .npz, or a TSV or CSV of vectors")
            ->required();
        command.add_option("--pooling", pooling, "Which vectors of an embedding set")
            ->check(CLI::IsMember({"cls", "mean"}))
            ->capture_default_str();
        command.add_option("--split", split, "The split of a snapshot; eval by default");
        command.add_option("--labels", labels, "The rows' labels: a .npy vector, one a line, or a table's column");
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
