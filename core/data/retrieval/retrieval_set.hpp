#pragma once

#include "core/data/reader.hpp"
#include "core/spec/relevance.hpp"

namespace eigenscope::data {

struct Query {
    std::string text;
    /// At least one document is relevant. They are in the order of the corpus.
    std::vector<spec::Judgement> judgements;

    bool operator==(const Query&) const = default;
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
};

/// Reads a BEIR folder, or a file with a query and a document in each row. Throws InputError with the file and line of
/// what it cannot read.
RetrievalSet read_retrieval_set(const std::filesystem::path& path, const ReadOptions& options = {},
                                const Progress& progress = {});

/// Keeps at most that many queries and documents, drawn by the seed. A kept query keeps all its relevant documents, and
/// it throws InputError if those alone are too many.
RetrievalSet sampled(RetrievalSet set, std::optional<std::size_t> queries, std::optional<std::size_t> documents,
                     std::uint64_t seed);

/// Whether the path is BEIR's, or a table whose columns are named as queries and documents are.
bool looks_like_retrieval(const std::filesystem::path& path, const ReadOptions& options);

} // namespace eigenscope::data
