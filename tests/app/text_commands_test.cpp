#include "core/base/strings.hpp"
#include "tests/app/command_line.hpp"

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class TextCommands : public CommandLine {
protected:
    const std::filesystem::path pairs =
        bench.write("pairs.csv", "gold,a,b\n007,\"so dull, sad\",the cat\nnull,fine,a dog\n");
};

TEST_F(TextCommands, DataPrintsRowsWithLabelsAsTexts) {
    EXPECT_EQ(succeed({"data", pairs, "--rows", "--text", "a", "--text", "b", "--label", "gold"}),
              R"({"text":"so dull, sad","text_pair":"the cat","label":"007"})"
              "\n"
              R"({"text":"fine","text_pair":"a dog","label":"null"})"
              "\n");
    EXPECT_THAT(succeed({"data", bench / "train.tsv"}), HasSubstr("160"));
    const auto refused = eigenscope({"data", pairs, "--text", "a", "--label", "god"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.errors, HasSubstr("did you mean 'gold'"));
}

TEST_F(TextCommands, DataShowsQueriesAndDocuments) {
    const auto faq = bench.write("faq.csv", "query,document\nWhy is the road wet?,Because it rains\nWhy take a "
                                            "coat?,Because it rains\nWhere is the cat?,It lies on the mat\n");
    EXPECT_THAT(succeed({"data", faq}), HasSubstr("Queries     3\nDocuments   2\n"));
    EXPECT_THAT(succeed({"data", faq, "--kind", "retrieval", "--rows"}),
                testing::StartsWith(R"({"query":"Why is the road wet?","document":"Because it rains","grade":1.0})"));
}

TEST_F(TextCommands, TokenizePrintsIdsAndTypes) {
    const auto vocabulary = split(read_file(bench / "model/vocab.txt"), '\n');
    std::vector<std::ptrdiff_t> ids;
    for (const auto* token : {"[CLS]", "fine", "[SEP]", "a", "dog", "[SEP]"}) {
        ids.push_back(std::ranges::find(vocabulary, token) - vocabulary.begin());
    }
    const auto lines =
        split(succeed({"tokenize", pairs, "--model", bench / "model", "--text", "a", "--text", "b"}), '\n');
    const auto second = nlohmann::json::parse(lines.at(1));
    EXPECT_EQ(second["input_ids"], ids);
    EXPECT_EQ(second["token_type_ids"], (std::vector{0, 0, 0, 1, 1, 1}));
}

TEST_F(TextCommands, AnalyzeAgreesWithTheRunOnItsLastSnapshot) {
    run({});
    const auto run = run_of("std");
    const auto analysis = nlohmann::json::parse(
        succeed({"analyze", workspace().run(run.id).snapshot_path(run.total_steps), "--json", "--pooling", "mean"}));
    EXPECT_EQ(analysis["n"], 40);
    EXPECT_EQ(analysis["d"], 32);
    EXPECT_DOUBLE_EQ(analysis["gm"]["10"], run.diversity.at("eval").mean.gm.at(10));
    EXPECT_DOUBLE_EQ(analysis["hm"]["20"], run.diversity.at("eval").mean.hm.at(20));
    EXPECT_DOUBLE_EQ(analysis["rankme"], run.diversity.at("eval").mean.rankme);
}

} // namespace
} // namespace eigenscope::test
