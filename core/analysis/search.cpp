#include "core/analysis/search.hpp"

#include "core/analysis/neighbours.hpp"
#include "core/analysis/packed_rows.hpp"
#include "core/analysis/parallel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace eigenscope::analysis {
namespace {

constexpr std::size_t ranks_scored = 10;

double discount_at(std::size_t rank) {
    return 1 / std::log2(static_cast<double>(rank) + 1);
}

/// The grades of the relevant documents, highest first.
std::vector<double> relevant_grades(const std::vector<spec::Judgement>& judgements) {
    std::vector<double> grades;
    for (const auto& judgement : judgements) {
        if (judgement.grade > 0) {
            grades.push_back(judgement.grade);
        }
    }
    std::ranges::sort(grades, std::greater());
    return grades;
}

double ideal_gain(const std::vector<double>& grades) {
    double gain = 0;
    for (std::size_t rank = 1; rank <= std::min(ranks_scored, grades.size()); ++rank) {
        gain += grades[rank - 1] * discount_at(rank);
    }
    return gain;
}

std::array<std::int64_t, listed_results> first_results(std::span<const float> products,
                                                       const std::vector<spec::Judgement>& judgements) {
    std::array<std::int64_t, listed_results> found{};
    found.fill(-1);
    float least = -std::numeric_limits<float>::infinity();
    for (std::size_t document = 0; document < products.size(); ++document) {
        if (products[document] > least &&
            std::ranges::count(judgements, spec::Judgement{document, spec::Judgement::left_out}) == 0) {
            auto* const place = std::ranges::find_if(
                found, [&](std::int64_t other) { return other < 0 || products[other] < products[document]; });
            std::shift_right(place, found.end(), 1);
            *place = static_cast<std::int64_t>(document);
            least = found.back() < 0 ? least : products[found.back()];
        }
    }
    return found;
}

/// Nothing is sorted but the relevant documents: the rank of each follows from a count of the others that beat it. This
/// overwrites `products`.
SearchScores score_query(std::span<float> products, const std::vector<spec::Judgement>& judgements) {
    SearchScores scores{.found = first_results(products, judgements)};
    // The product is negated, so that the best comes first and a tie goes to the lower grade.
    std::vector<std::pair<float, double>> relevant;
    for (const auto& [document, grade] : judgements) {
        if (grade > 0) {
            relevant.emplace_back(-products[document], grade);
        }
        if (grade > 0 || grade == spec::Judgement::left_out) {
            products[document] = -std::numeric_limits<float>::infinity();
        }
    }
    std::ranges::sort(relevant);
    const double ideal = ideal_gain(relevant_grades(judgements));
    for (std::size_t found = 0; found < relevant.size(); ++found) {
        const float own = -relevant[found].first;
        std::uint32_t ahead = 0;
        vectorised([&] {
            for (const float product : products) {
                ahead += product >= own ? 1 : 0;
            }
        });
        const std::size_t rank = found + ahead + 1;
        scores.reciprocal_rank = std::max(scores.reciprocal_rank, 1 / static_cast<double>(rank));
        if (rank > ranks_scored) {
            break;
        }
        scores.ndcg_10 += relevant[found].second * discount_at(rank) / ideal;
        scores.recall_10 += 1 / static_cast<double>(relevant.size());
    }
    return scores;
}

} // namespace

std::vector<SearchScores> search(const Matrix& queries, const Matrix& documents,
                                 std::span<const std::vector<spec::Judgement>> judgements, const Progress& progress) {
    for (const auto& own : judgements) {
        for (const auto& judgement : own) {
            if (judgement.document >= documents.rows) {
                throw InputError("a query names the document {}, but there are only {}", judgement.document + 1,
                                 documents.rows);
            }
        }
    }
    constexpr std::size_t products_per_block = 4 << 20;
    const PackedRows<float> corpus(row_pointers(documents), documents.columns);
    const auto block =
        std::clamp<std::size_t>(products_per_block / std::max<std::size_t>(documents.rows, 1), 8, corpus.block);
    const auto rows = row_pointers(queries);
    std::vector<SearchScores> scores(queries.rows);
    parallel_ranges(queries.rows, block, [&](std::size_t first, std::size_t last) {
        throw_if_cancelled(progress.stop);
        std::vector<float> products;
        corpus.multiply(std::span(rows).subspan(first, last - first), products);
        for (std::size_t query = first; query < last; ++query) {
            scores[query] = score_query(std::span(products).subspan((query - first) * corpus.stride(), documents.rows),
                                        judgements[query]);
        }
    });
    return scores;
}

SearchScores search_by_chance(const std::vector<spec::Judgement>& judgements, std::size_t documents) {
    const auto grades = relevant_grades(judgements);
    const auto ranked = documents - std::ranges::count(judgements, spec::Judgement::left_out, &spec::Judgement::grade);
    const auto count = static_cast<double>(ranked);
    const auto relevant = static_cast<double>(grades.size());
    SearchScores scores{.recall_10 = std::min(1.0, ranks_scored / count)};
    for (std::size_t rank = 1; rank <= std::min(ranks_scored, ranked); ++rank) {
        for (const double grade : grades) {
            scores.ndcg_10 += grade / count * discount_at(rank) / ideal_gain(grades);
        }
    }
    double none_so_far = 1;
    for (std::size_t rank = 1; rank <= ranked && none_so_far > 0; ++rank) {
        const double here = std::min(1.0, relevant / (count - static_cast<double>(rank - 1)));
        scores.reciprocal_rank += none_so_far * here / static_cast<double>(rank);
        none_so_far *= 1 - here;
    }
    return scores;
}

} // namespace eigenscope::analysis
