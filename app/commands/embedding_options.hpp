#pragma once

#include "core/analysis/neighbours.hpp"
#include "core/store/npy.hpp"

#include <CLI/CLI.hpp>

namespace eigenscope::app {

/// The argument X of the commands that read embeddings.
struct EmbeddingOptions {
    std::string file;
    std::string pooling = "cls";
    std::string split;

    void add_to(CLI::App& command) {
        command.add_option("X", file, "An HDF5 embedding set or snapshot, or a .npy matrix")->required();
        command.add_option("--pooling", pooling, "Which vectors of an embedding set")
            ->check(CLI::IsMember({"cls", "mean"}))
            ->capture_default_str();
        command.add_option("--split", split, "The split of a snapshot; eval by default");
    }

    const Matrix& vectors_of(const store::EmbeddingSet& set, const std::string& source) const {
        const Matrix& vectors = pooling == "cls" ? set.cls : set.mean;
        if (vectors.empty()) {
            throw InputError("{} holds no '{}' vectors; leave out --pooling", source, pooling);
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
