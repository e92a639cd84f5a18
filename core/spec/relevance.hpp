#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace eigenscope::spec {

/// How relevant one document is to one query.
struct Judgement {
    /// A position in the corpus.
    std::size_t document = 0;
    /// The gain in nDCG. A document with the grade `left_out` is not ranked for this query.
    double grade = 1;

    static constexpr double left_out = -1;

    bool operator==(const Judgement&) const = default;
};

/// The first of a query's documents with the highest grade.
std::size_t best_answer(const std::vector<Judgement>& judgements);

bool is_relevant(const std::vector<Judgement>& judgements, std::size_t document);

/// A query's label, as a workspace stores it: "12:1|40:2".
std::string relevance_text(const std::vector<Judgement>& judgements);
/// Throws InputError for any other text.
std::vector<Judgement> parse_relevance(std::string_view label);

} // namespace eigenscope::spec
