// No command loses the user's files or finished work as a side effect.

#include "tests/app/command_line.hpp"

namespace eigenscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class KeptWork : public CommandLine {
protected:
    void expect_refusal(const Arguments& arguments, const std::filesystem::path& file, const std::string& cause) const {
        const auto before = read_file(file);
        const auto answer = eigenscope(arguments);
        EXPECT_EQ(answer.status, 2);
        EXPECT_THAT(answer.errors, HasSubstr(cause));
        EXPECT_TRUE(read_file(file) == before) << file;
    }

    std::size_t kept_weights() const {
        return std::ranges::count_if(workspace().run_ids(),
                                     [&](const auto& id) { return exists(workspace().run(id).checkpoint_path()); });
    }
};

TEST_F(KeptWork, SplitsReplacesNeitherTheStudysDataNorAnyFileOfTheUsers) {
    const auto rows = bench.write("data/topic/train.jsonl", read_file(bench / "topic-train.jsonl"));
    const auto study = bench.write("own.toml", "model = 'model'\n[[task]]\nname = 'topic'\n"
                                               "train = 'data/topic/train.jsonl'\neval = 'topic-eval.jsonl'\n"
                                               "train_size = 12\n[[method]]\nname = 'std'");
    expect_refusal({"splits", study, "--out", bench / "data"}, rows, "is read to make this output");
    EXPECT_FALSE(exists(bench / "data/topic/labels.txt"));

    const Arguments elsewhere = {"splits", study, "--out", bench / "out"};
    succeed(elsewhere);
    succeed(elsewhere);
    expect_refusal(elsewhere, bench.write("out/topic/eval.jsonl", "mine"), "topic/eval.jsonl. Nothing was written");
}

TEST_F(KeptWork, EmbedAndProjectReplaceTheirEarlierOutputButNoInput) {
    const auto embedding = [&](const std::filesystem::path& out) {
        return Arguments{"embed", bench / "eval.tsv", "--model", bench / "model", "--out", out};
    };
    for (const auto& input :
         {bench / "eval.tsv", bench / "model/model.safetensors", bench.write("model/tf_model.h5", "weights")}) {
        expect_refusal(embedding(input), input, "is read to make this output");
    }
    succeed(embedding(bench / "model/vectors.h5"));
    succeed(embedding(bench / "model/vectors.h5"));
    const auto vectors = bench.write("x.h5", "earlier");
    succeed(embedding(vectors));
    expect_refusal({"project", vectors, "--out", vectors}, vectors, "is read to make this output");
    succeed({"project", vectors, "--method", "pca", "--out", bench.write("map.csv", "earlier")});
    EXPECT_THAT(read_file(bench / "map.csv"), testing::StartsWith("x,y\n"));
}

TEST_F(KeptWork, AReportLeavesTheUsersFilesAndWritesTheRest) {
    run({});
    const Arguments reporting = {"report", bench / "ws", "--out", bench / "paper"};
    expect_refusal(reporting, bench.write("paper/scores.tex", "mine"), "that Eigenscope did not write");
    const auto edited = bench.write("paper/comparison.tex", read_file(bench / "paper/comparison.tex") + "% mine");
    expect_refusal(reporting, edited, "comparison.tex, scores.tex");
}

TEST_F(KeptWork, KeepingFewerWeightsLaterDeletesNoneOfAFinishedRuns) {
    run({});
    StudyParts parts{.top = "seeds = [1, 2]"};
    parts.methods += "\n[storage]\nweights = 'none'";
    EXPECT_THAT(eigenscope(run_arguments(parts.text())).errors, HasSubstr("deletes none of the 1 finished run's"));
    EXPECT_EQ(kept_weights(), 1U);
    // The engine then takes up the finished run again.
    parts.task = "[task.splits.again]\npath = 'eval.tsv'";
    run(parts);
    run(parts);
    EXPECT_EQ(kept_weights(), 1U);
}

TEST_F(KeptWork, AStudyFromAnotherFileLeavesTheOneWhoseNameItTakes) {
    const auto first = bench.write("first.toml", StudyParts().text());
    const auto second = bench.write("second.toml", StudyParts{.methods = "[[method]]\nname = 'wc'"}.text());
    succeed({"run", first, "--workspace", bench / "ws"});
    EXPECT_THAT(eigenscope({"run", second, "--workspace", bench / "ws"}).errors,
                AllOf(HasSubstr("comes from another file"), HasSubstr("as the study \"test (earlier)\"")));
    EXPECT_THAT(succeed({"values", bench / "ws", "--study", "test (earlier)"}), HasSubstr(run_of("std").id));

    succeed({"report", bench / "ws", "--out", bench / "report"});
    EXPECT_THAT(read_file(bench / "report/comparison.md"), AllOf(HasSubstr("WC"), Not(HasSubstr("STD++"))));
    EXPECT_THAT(read_file(bench / "report/index.html"), HasSubstr("STD++"));
}

TEST_F(KeptWork, AnEditThatDropsRunsSaysSoAndMakesNoOtherStudy) {
    run({});
    EXPECT_THAT(eigenscope(run_arguments(StudyParts{.top = "seeds = [2]"}.text())).errors,
                HasSubstr("1 finished run is no longer part of the study"));
    EXPECT_EQ(workspace().read_studies().size(), 1U);
}

} // namespace
} // namespace eigenscope::test
