#pragma once

#include "core/data/retrieval/retrieval_set.hpp"

// BEIR's layout: corpus.jsonl, queries.jsonl, and a file of judgements for each split in qrels/.
namespace eigenscope::data {

struct BeirFiles {
    std::filesystem::path corpus;
    std::filesystem::path queries;
    std::filesystem::path qrels;
};

/// `path` is the folder, a zip archive of it, or one file of its qrels. Without that file, the split is train
/// `for_training`, and otherwise test, or else dev. Returns nothing for any other path, and throws InputError for a
/// folder that lacks one of its parts.
std::optional<BeirFiles> find_beir_files(const std::filesystem::path& path, bool for_training = false);

/// Only the queries that the qrels name are read. A document is its title, a space and its text. The queries may still
/// have no relevant document.
RetrievalSet read_beir(const BeirFiles& files, const ReadOptions& options, const Progress& progress);

} // namespace eigenscope::data
