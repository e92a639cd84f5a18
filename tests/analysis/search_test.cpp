#include "core/analysis/search.hpp"
#include "tests/support/task_cases.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace eigenscope::analysis {
namespace {

using Judgements = std::vector<spec::Judgement>;

/// Searches one-dimensional documents for the query 1.
SearchScores search_values(const std::vector<float>& values, const Judgements& judgements) {
    Matrix query(1, 1);
    query.values.front() = 1;
    Matrix documents(values.size(), 1);
    std::ranges::copy(values, documents.values.begin());
    return analysis::search(query, documents, std::vector<Judgements>{judgements}).front();
}

TEST(Search, MatchesScikitLearnAndASortOfAllDocuments) {
    const auto reference = nlohmann::json::parse(read_file(test::reference_folder("search") / "search.json"));
    nlohmann::json queries;
    std::vector<Judgements> judgements;
    for (const auto& own : reference["cases"]) {
        queries.push_back(own["query"]);
        judgements.emplace_back();
        for (const auto& judged : own["judgements"]) {
            judgements.back().push_back({judged[0], judged[1]});
        }
    }
    const auto found = analysis::search(test::rows_in(queries), test::rows_in(reference["documents"]), judgements);
    ASSERT_GT(found.size(), 200U);
    for (std::size_t query = 0; const auto& expected : reference["cases"]) {
        EXPECT_NEAR(found[query].ndcg_10, expected["ndcg_10"], 1e-12);
        EXPECT_NEAR(found[query].recall_10, expected["recall_10"], 1e-12);
        EXPECT_NEAR(found[query++].reciprocal_rank, expected["reciprocal_rank"], 1e-12);
    }
}

TEST(Search, VectorsThatAreAllAlikeFindNothing) {
    const auto scores = search_values(std::vector<float>(20, 1), {{0, 1}});
    EXPECT_EQ(scores.ndcg_10, 0);
    EXPECT_EQ(scores.reciprocal_rank, 1.0 / 20);
}

TEST(Search, ADocumentThatIsLeftOutTakesNoRank) {
    EXPECT_EQ(search_values({3, 2, 1}, {{1, 1}}).reciprocal_rank, 0.5);
    EXPECT_EQ(search_values({3, 2, 1}, {{0, spec::Judgement::left_out}, {1, 1}}).reciprocal_rank, 1);
    EXPECT_THAT(test::input_error_of([] { search_values({3, 2, 1}, {{3, 1}}); }), testing::HasSubstr("only 3"));
}

TEST(Search, ChanceIsTheMeanOverAllOrders) {
    const Judgements judgements{{0, 2}, {1, 1}};
    constexpr int documents = 14;
    constexpr double orders = documents * (documents - 1);
    SearchScores mean;
    for (int first = 0; first < documents; ++first) {
        for (int second = 0; second < documents; ++second) {
            if (first == second) {
                continue;
            }
            std::vector<float> values(documents);
            std::ranges::generate(values, [next = 0.0F]() mutable { return ++next; });
            const auto scores = search_values(values, {{std::size_t(first), 2}, {std::size_t(second), 1}});
            mean.ndcg_10 += scores.ndcg_10 / orders;
            mean.recall_10 += scores.recall_10 / orders;
            mean.reciprocal_rank += scores.reciprocal_rank / orders;
        }
    }
    const auto chance = search_by_chance(judgements, documents);
    EXPECT_NEAR(chance.ndcg_10, mean.ndcg_10, 1e-12);
    EXPECT_NEAR(chance.recall_10, mean.recall_10, 1e-12);
    EXPECT_NEAR(chance.reciprocal_rank, mean.reciprocal_rank, 1e-12);
}

} // namespace
} // namespace eigenscope::analysis
