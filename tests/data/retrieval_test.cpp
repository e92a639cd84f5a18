#include "core/data/retrieval/retrieval_set.hpp"
#include "tests/support/fixtures.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace eigenscope::data {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Retrieval : public testing::Test {
protected:
    std::filesystem::path beir(const std::string& qrels, const std::string& file = "test.tsv") const {
        folder.write("set/corpus.jsonl", R"({"_id": "a", "title": "Tides", "text": "The moon pulls the sea."}
{"_id": "b", "title": "", "text": "Bread needs yeast."}
{"_id": 7, "text": "Why does bread rise?"}
)");
        folder.write("set/queries.jsonl", R"({"_id": "q1", "text": "What causes tides?"}
{"_id": "q2", "text": "Why does bread rise?"}
{"_id": "q3", "text": "Who asks this?"}
)");
        folder.write("set/qrels/" + file, qrels);
        return folder / "set";
    }

    RetrievalSet pairs(const std::string& name, const std::string& text, const ReadOptions& options = {}) const {
        return read_retrieval_set(folder.write(name, text), options);
    }

    static std::string error_in(const std::filesystem::path& path) {
        return test::input_error_of([&] { read_retrieval_set(path); });
    }

    const std::vector<Query> beir_queries{{"What causes tides?", {{0, 2}}},
                                          {"Why does bread rise?", {{1, 1}, {2, spec::Judgement::left_out}}}};
    test::ScratchFolder folder;
};

TEST_F(Retrieval, ABeirFolderGivesItsJudgedQueriesAndNeverRanksAQueryForItself) {
    const auto set = read_retrieval_set(beir("query-id\tcorpus-id\tscore\nq1\ta\t2\nq1\tb\t0\nq2\tb\t1\nq3\ta\t0\n"));
    EXPECT_THAT(set.documents,
                ElementsAre("Tides The moon pulls the sea.", "Bread needs yeast.", "Why does bread rise?"));
    EXPECT_EQ(set.queries, beir_queries);
    EXPECT_THAT(set.notes, ElementsAre("Left out 1 query with no relevant document."));
}

TEST_F(Retrieval, JudgementsMayLackAHeaderOrHaveTrecsFormOrOtherColumns) {
    for (const char* qrels : {"q1\ta\t2\nq2\tb\t1\n", "q1\t0\ta\t2\r\nq2\t0\tb\t1\r\n", "q1 0 a 2\nq2 0 b 1\n",
                              "score\tcorpus-id\tquery-id\tjudge\n2\ta\tq1\t7\n1\tb\tq2\t7\n"}) {
        EXPECT_EQ(read_retrieval_set(beir(qrels)).queries, beir_queries) << qrels;
    }
}

TEST_F(Retrieval, APathIntoQrelsChoosesTheSplit) {
    const auto root = beir("q1\tb\t1\n", "train.tsv");
    EXPECT_THAT(error_in(root), HasSubstr("neither qrels/test.tsv nor qrels/dev.tsv"));
    beir("q1\ta\t2\nq2\tb\t1\n", "dev.tsv");
    EXPECT_EQ(read_retrieval_set(root / "").queries, beir_queries);
    EXPECT_THAT(read_retrieval_set(root / "qrels/train.tsv").queries,
                ElementsAre(Query{"What causes tides?", {{1, 1}}}));
}

TEST_F(Retrieval, ABadJudgementIsNamedByItsFileAndLine) {
    EXPECT_THAT(error_in(beir("q1\ta\t1\nq2\tz\t1\n")),
                AllOf(HasSubstr("test.tsv"), HasSubstr("line 2"), HasSubstr("which corpus.jsonl lacks")));
    EXPECT_THAT(error_in(beir("q1\ta\t1\nq2\tb\thigh\n")), AllOf(HasSubstr("line 2"), HasSubstr("a grade")));
    EXPECT_EQ(read_retrieval_set(folder / "set", {.skip_bad_rows = true}).queries.size(), 1U);
}

TEST_F(Retrieval, EqualTextsInAFileOfPairsAreOneQueryOrOneDocument) {
    const std::vector<Query> expected{{"red fruit", {{0, 1}, {1, 1}}}, {"pie filling", {{0, 1}}}};
    for (const char* header : {"query,document", "anchor,positive", "Question,Answer", "question,context"}) {
        const auto set =
            pairs("faq.csv", fmt::format("{}\nred fruit,an apple\nred fruit,a cherry\npie filling,an apple\n", header));
        EXPECT_EQ(set.queries, expected) << header;
        EXPECT_THAT(set.documents, ElementsAre("an apple", "a cherry")) << header;
        EXPECT_TRUE(looks_like_retrieval(folder / "faq.csv", {})) << header;
    }
}

TEST_F(Retrieval, ColumnsAreFoundByNameAndOnlyANamedColumnHoldsGrades) {
    const auto graded = pairs("graded.jsonl", R"({"passage": "an apple", "query": "red fruit", "relevance": 2}
{"passage": "a brick", "query": "red fruit", "relevance": 0}
)");
    EXPECT_THAT(graded.queries, ElementsAre(Query{"red fruit", {{0, 2}}}));
    EXPECT_THAT(graded.documents, ElementsAre("an apple", "a brick"));

    const auto dated = pairs("dated.csv", "year,query,document\n2020,red fruit,an apple\n2021,red wall,a brick\n");
    EXPECT_THAT(dated.queries, ElementsAre(Query{"red fruit", {{0, 1}}}, Query{"red wall", {{1, 1}}}));
}

TEST_F(Retrieval, AQuestionAndAPassageWithALabelAreATaskWithClasses) {
    EXPECT_FALSE(looks_like_retrieval(
        folder.write("boolq.csv", "question,passage,label\nis it red,it is red,1\nis it blue,it is red,0\n"), {}));
    EXPECT_FALSE(looks_like_retrieval(folder.write("mood.csv", "text,label\nit is fine,good\nit is dull,bad\n"), {}));
}

TEST_F(Retrieval, ASetThatCouldShowNoLossIsRefused) {
    EXPECT_THAT(error_in(folder.write("one.csv", "query,document\nred fruit,an apple\npie,an apple\n")),
                HasSubstr("only one document"));
    EXPECT_THAT(error_in(folder.write("none.csv", "query,document,score\nred fruit,a brick,0\npie,a nail,0\n")),
                HasSubstr("no query has a relevant document"));
}

TEST_F(Retrieval, ASampleKeepsEveryAnswerToItsQueries) {
    std::string text = "query,document\n";
    for (int row = 0; row < 50; ++row) {
        text += fmt::format("question {0},answer {0}\n", row);
    }
    const auto whole = pairs("many.csv", text);
    const auto part = sampled(whole, 5, 20, 1);
    ASSERT_EQ(part.queries.size(), 5U);
    ASSERT_EQ(part.documents.size(), 20U);
    for (const auto& query : part.queries) {
        EXPECT_EQ(part.documents.at(query.judgements.at(0).document), "answer" + query.text.substr(8));
    }
    EXPECT_NE(sampled(whole, 5, 20, 2).queries, part.queries);
    EXPECT_THAT(test::input_error_of([&] { sampled(whole, 30, 20, 1); }), HasSubstr("the queries need 30 documents"));
}

TEST_F(Retrieval, SciFactHasItsPublishedSize) {
    SKIP_WITHOUT_DATA();
    const auto set = read_retrieval_set(*test::data_folder() / "scifact");
    EXPECT_EQ(set.queries.size(), 300U);
    EXPECT_EQ(set.documents.size(), 5183U);
}

} // namespace
} // namespace eigenscope::data
