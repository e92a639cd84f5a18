// Labels, vectors and models as users have them, through the commands.
#include "core/base/strings.hpp"
#include "core/hub/sha256.hpp"
#include "core/store/snapshot.hpp"
#include "tests/app/command_line.hpp"
#include "tests/hub/loopback_server.hpp"

namespace eigenscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class UserFiles : public CommandLine {
protected:
    nlohmann::json json_of(Arguments arguments) const {
        arguments.emplace_back("--json");
        return nlohmann::json::parse(succeed(arguments));
    }

    /// Returns a study with eleven numbered classes.
    std::string numbered_study() const {
        std::string rows = "text,label\n";
        for (int row = 0; row < 22; ++row) {
            rows += fmt::format("the cat,{}\n", row % 11);
        }
        bench.write("numbered.csv", rows);
        return "name = 'test'\nmodel = 'model'\n[[task]]\nname = 'n'\ntrain = 'numbered.csv'\neval = 'numbered.csv'\n"
               "[[method]]\nname = 'std'\nepochs = 1";
    }

    /// Two classes at x = 0 and x = 4, whose rows lie 0.5 to either side.
    const std::filesystem::path vectors = bench.write("vectors.tsv", "-0.5\t0\n3.5\t0\n0.5\t0\n4.5\t0\n");
};

TEST_F(UserFiles, EveryFormOfTheLabelsGivesTheSameMeasures) {
    for (const char* labels : {"no\nyes\nno\nyes\n", "\uFEFFno\r\nYes\r\nNo\r\nyes\r\n", "-1\n+1\n-1\n1\n",
                               "text\tlabel\na\t0\nb\t1\nc\t0\nd\t1\n"}) {
        // The variance is 0.25 within the classes and 4 between them, and there are two classes.
        EXPECT_NEAR(json_of({"analyze", vectors, "--labels", bench.write("labels", labels)})["nc1"], 0.25 / 4 / 2,
                    1e-12)
            << labels;
    }
    EXPECT_EQ(json_of({"directprobe", vectors, "--labels", bench.write("ints", "0\n1\n0\n1\n"), "--predict", vectors,
                       "--predict-labels",
                       bench.write("floats", "0.000e+00\n1.000e+00\n0.000e+00\n1.000e+00\n")})["accuracy"],
              1);
}

TEST_F(UserFiles, ProjectWritesTheLabelsAsText) {
    succeed({"project", vectors, "--method", "pca", "--out", bench / "map.csv", "--labels",
             bench.write("metadata.tsv", "word\tlabel\na\t=1\nb\tx\nc\tNA\nd\tx\n")});
    using testing::EndsWith;
    EXPECT_THAT(split(read_file(bench / "map.csv"), '\n'),
                ElementsAre("x,y,label", EndsWith(",'=1"), EndsWith(",x"), EndsWith(","), EndsWith(",x"), ""));
}

TEST_F(UserFiles, NumberedLabelsAreExportedInTheirOrder) {
    succeed(run_arguments(numbered_study()));
    succeed({"export-model", workspace().run(run_of("std").id).path(), "--out", bench / "exported"});
    const auto names = nlohmann::json::parse(read_file(bench / "exported/config.json"))["id2label"];
    for (int output = 0; output < 11; ++output) {
        EXPECT_EQ(names[std::to_string(output)], std::to_string(output));
    }
}

TEST_F(UserFiles, EmbedRefusesAModelBeforeItsWeightsAreFetched) {
    const std::string config = R"({"model_type": "t5"})";
    const LoopbackServer server([&](const HttpRequest&) {
        return HttpReply{.headers = {{"X-Repo-Commit", std::string(40, 'a')}, {"ETag", hub::sha256(config)}},
                         .body = config};
    });
    const ScopedVariable endpoint("HF_ENDPOINT", server.url());
    const ScopedVariable cache("HF_HUB_CACHE", bench / "cache");
    const ScopedVariable online("HF_HUB_OFFLINE", "0");
    const auto answer = eigenscope({"embed", bench / "eval.tsv", "--model", "owner/t5", "--out", bench / "x.h5"});
    EXPECT_EQ(answer.status, 2);
    EXPECT_THAT(answer.errors, HasSubstr("'t5' is not supported"));
    EXPECT_THAT(server.requests(),
                testing::Each(testing::Field(&HttpRequest::path, testing::EndsWith("/config.json"))));
}

TEST_F(UserFiles, EmbedAveragesThePaddingAsAStudyDoes) {
    run({.training = "epochs = 0\nprecision = 'fp32'\nmax_length = 24\nmean_padding = true"});
    const auto mean_with = [&](Arguments options) {
        options.insert(options.begin(), {"embed", bench / "eval.tsv", "--model", bench / "model", "--out",
                                         bench / "x.h5", "--precision", "fp32", "--max-length", "24"});
        succeed(options);
        return store::read_embedding_set(bench / "x.h5").mean.values;
    };
    const auto as_the_run =
        testing::Pointwise(testing::FloatNear(1e-5F),
                           store::read_embedding_set(workspace().run(run_of("std").id).snapshot_path(0)).mean.values);
    EXPECT_THAT(mean_with({"--mean-padding"}), as_the_run);
    EXPECT_THAT(mean_with({}), testing::Not(as_the_run));
}

TEST_F(UserFiles, RunsNamesEveryMethodOfACombination) {
    run({.training = "epochs = 1", .methods = "[[method]]\nname = 'repina-i'\nwith = 'lora'"});
    EXPECT_THAT(succeed({"runs", bench / "ws"}), HasSubstr(" repina-i + lora mood "));
}

TEST_F(UserFiles, AStudyBeyondTheLimitsIsRefused) {
    const auto list = [](int count) {
        std::vector<std::string> numbers;
        while (std::ssize(numbers) < count) {
            numbers.push_back(std::to_string(numbers.size() + 1));
        }
        return '[' + join(numbers) + ']';
    };
    const auto refusal = [&](const StudyParts& parts) {
        const auto answer = eigenscope(run_arguments(parts.text()));
        EXPECT_EQ(answer.status, 2);
        return answer.errors;
    };
    EXPECT_THAT(
        refusal({.top = "seeds = " + list(100), .training = "epochs = " + list(100) + "\nbatch_size = " + list(100)}),
        HasSubstr("at least 1000000 runs, and the limit is 100000"));
    EXPECT_THAT(refusal({.top = "successful_seeds = 100000"}), HasSubstr("100000 seeds, and the limit is 10000"));
    // Without held-out rows nothing is chosen, so every setting runs on every seed.
    EXPECT_THAT(refusal({.top = "select_seeds = [1]\nseeds = " + list(2000), .training = "epochs = " + list(100)}),
                HasSubstr("at least 200000 runs"));
}

} // namespace
} // namespace eigenscope::test
