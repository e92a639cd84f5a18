#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"
#include "core/spec/relevance.hpp"

#include <array>
#include <span>

namespace eigenscope::analysis {

inline constexpr std::size_t listed_results = 5;

/// How well one query's relevant documents are ranked. The definitions are those of trec_eval.
struct SearchScores {
    /// The grade is the gain.
    double ndcg_10 = 0;
    double recall_10 = 0;
    /// Of the first relevant document, however far down it is.
    double reciprocal_rank = 0;
    /// The first results, as positions in the corpus. A smaller corpus leaves −1.
    std::array<std::int64_t, listed_results> found{};
};

/// Ranks every document for each query by the inner product of their vectors. A tie goes against the relevant document,
/// so that vectors that are all alike find nothing. Queries are taken in blocks, so memory does not grow with queries ×
/// documents. Throws InputError if a judgement names a document that is not there.
std::vector<SearchScores> search(const Matrix& queries, const Matrix& documents,
                                 std::span<const std::vector<spec::Judgement>> judgements,
                                 const Progress& progress = {});

/// What a query can expect from a random order of `documents` documents.
SearchScores search_by_chance(const std::vector<spec::Judgement>& judgements, std::size_t documents);

} // namespace eigenscope::analysis
