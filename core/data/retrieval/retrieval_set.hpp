#pragma once

#include "core/data/reader.hpp"
#include "core/spec/relevance.hpp"

#include <map>
#include <unordered_map>

namespace eigenscope::data {

struct Query {
    std::string text;
    /// At least one document is relevant. They are in the order of the corpus.
    std::vector<spec::Judgement> judgements;

    bool operator==(const Query&) const = default;
};

/// What a file says of one query, beyond its judgements.
struct QueryRows {
    /// The other cells of its first row.
    std::map<std::string, std::string> columns;
    /// For each of its rows that has hard negatives, the answer and then those, as positions in the corpus.
    std::vector<std::vector<std::size_t>> triplets;
    /// The documents that were judged with a grade of 0.
    std::vector<std::size_t> irrelevant;
};

/// Queries, and the corpus that they are searched for in.
struct RetrievalSet {
    std::vector<Query> queries;
    std::vector<std::string> documents;
    /// The format as shown to the user, such as "BEIR" or "CSV".
    std::string format;
    /// The columns of a file of pairs, with the query's first.
    std::vector<std::string> text_columns;
    std::optional<std::string> grade_column;
    std::vector<std::string> notes;
    /// By the query's text. `sampled` drops these.
    std::unordered_map<std::string, QueryRows> rows;
};

/// Reads a BEIR folder, or a file with a query, a document and any hard negatives in each row. Throws InputError with
/// the file and line of what it cannot read.
RetrievalSet read_retrieval_set(const std::filesystem::path& path, const ReadOptions& options = {},
                                const Progress& progress = {});

/// Keeps at most that many queries and documents, drawn by the seed. A kept query keeps all its relevant documents, and
/// it throws InputError if those alone are too many.
RetrievalSet sampled(RetrievalSet set, std::optional<std::size_t> queries, std::optional<std::size_t> documents,
                     std::uint64_t seed);

/// Whether the path is BEIR's, or a table whose columns are named as queries and documents are.
bool looks_like_retrieval(const std::filesystem::path& path, const ReadOptions& options);

/// Whether the path is BEIR's, or a table of pairs that has no labels to train a head on.
bool holds_only_pairs(const std::filesystem::path& path, const ReadOptions& options);

/// Whether the path is a table with one text and a label in each row.
bool holds_texts_with_classes(const std::filesystem::path& path, const ReadOptions& options);

} // namespace eigenscope::data
