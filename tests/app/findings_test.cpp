#include "core/base/strings.hpp"
#include "core/store/snapshot.hpp"
#include "tests/app/command_line.hpp"

#include <fmt/format.h>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class Findings : public CommandLine {
protected:
    /// Returns the findings whose field has that value.
    std::vector<nlohmann::json> found(const std::string& field, const std::string& value, Arguments more = {}) const {
        more.insert(more.begin(), {"findings", bench / "ws", "--json"});
        std::vector<nlohmann::json> kept;
        for (const auto& entry : nlohmann::json::parse(succeed(more))) {
            EXPECT_TRUE(entry["kind"].is_string() && entry["task"].is_string() && entry["method"].is_string() &&
                        entry["text"].is_string());
            if (entry.value(field, "") == value) {
                kept.push_back(entry);
            }
        }
        return kept;
    }

    std::string warning(const std::string& about) const {
        const auto warnings = found("about", about);
        return warnings.empty() ? "none in " + succeed({"findings", bench / "ws"})
                                : warnings[0]["text"].get<std::string>();
    }
};

TEST_F(Findings, CompareEveryMethodAndCallOnlyWhatDiffers) {
    run({.top = "seeds = [1, 2, 3, 4, 5]",
         .methods = "[[method]]\nname = 'std'\n[[method]]\nname = 'wc'\nlambda = 0\n[[method]]\nname = "
                    "'head-only'\nlearning_rate = 1e-9"});
    std::map<std::string, double> means;
    for (const auto& own : listed_runs()) {
        means[own["method"]] += own["scores"]["eval"]["accuracy"].get<double>() / 5;
    }
    const auto differences = found("quantity", "accuracy");
    ASSERT_EQ(differences.size(), 2U);
    for (const auto& difference : differences) {
        EXPECT_EQ(difference["task"], "mood");
        EXPECT_EQ(difference["baseline"], "std");
        EXPECT_NEAR(difference["estimate"], means.at(difference["method"]) - means["std"], 1e-12);
        EXPECT_EQ(difference["verdict"], difference["method"] == "wc" ? "unclear" : "lower");
        EXPECT_EQ(difference["high"] < 0, difference["verdict"] == "lower");
    }
    EXPECT_EQ(differences[0]["method"], "head-only") << "what differs comes first";
    EXPECT_THAT(warning("failed"), HasSubstr("suggests too little training: try learning_rate = 0.001"));
    EXPECT_THAT(found("quantity", "nc1"), testing::IsEmpty());
    EXPECT_EQ(found("quantity", "nc1", {"--all"}).size(), 2U);
}

TEST_F(Findings, ReportNothingAsSignificantFromOneSeed) {
    run({.methods = "[[method]]\nname = 'std'\n[[method]]\nname = 'head-only'\nlearning_rate = 1e-9"});
    const auto difference = found("quantity", "accuracy").at(0);
    EXPECT_EQ(difference["verdict"], "unclear");
    EXPECT_TRUE(difference["low"].is_null());
    EXPECT_THAT(difference["text"].get<std::string>(), HasSubstr("One seed"));
}

TEST_F(Findings, SayWhereTheSidesHaveOtherNumbersOfSeeds) {
    run({.top = "seeds = [1, 2]", .methods = "[[method]]\nname = 'std'\n[[method]]\nname = 'head-only'"});
    const auto text = [&] { return found("quantity", "accuracy").at(0)["text"].get<std::string>(); };
    EXPECT_THAT(text(), testing::Not(HasSubstr("The first mean is over")));
    const auto runs = workspace().read_runs();
    std::filesystem::remove_all(
        workspace().run(std::ranges::find(runs, "head-only", &store::RunRecord::method)->id).path());
    EXPECT_THAT(text(), HasSubstr("The first mean is over 1 seed and the second over 2."));
}

TEST_F(Findings, NameTheLayersThatLostRank) {
    run({.training = "epochs = 4\nlearning_rate = 1e-2",
         .methods = "[[method]]\nname = 'std'\n[[method]]\nname = 'head-only'"});
    const auto record = run_of("std");
    const auto rank = [&](int step, int layer) {
        const auto gram =
            store::read_snapshot(workspace().run(record.id).snapshot_path(step), "eval").mean_spectra.at(layer).gram;
        double sum = 0;
        double entropy = 0;
        std::ranges::for_each(gram, [&](double value) { sum += std::sqrt(value); });
        std::ranges::for_each(gram, [&](double value) {
            entropy -= (std::sqrt(value) / sum + 1e-7) * std::log(std::sqrt(value) / sum + 1e-7);
        });
        return std::exp(entropy);
    };
    std::vector<int> layers;
    double worst = 0;
    for (int layer = 0; layer <= 2; ++layer) {
        if (const double loss = 1 - rank(record.total_steps, layer) / rank(0, layer); loss >= 0.1) {
            layers.push_back(layer);
            worst = std::max(worst, loss);
        }
    }
    const auto collapses = found("kind", "collapse");
    ASSERT_EQ(collapses.size(), 1U) << "a frozen encoder loses nothing";
    EXPECT_EQ(collapses[0]["method"], "std");
    EXPECT_EQ(collapses[0]["layers"], layers);
    EXPECT_NEAR(collapses[0]["loss"], worst, 1e-6);
}

TEST_F(Findings, WarnOfSharedRowsTruncationAndDamage) {
    std::filesystem::copy_file(bench / "train.tsv", bench / "eval.tsv",
                               std::filesystem::copy_options::overwrite_existing);
    run({.training = "epochs = 1\nmax_length = 6"});
    const auto rows = run_of("std").configuration.task.train.count;
    EXPECT_THAT(warning("overlap"), HasSubstr(fmt::format("{0} of the {0} evaluation rows", rows)));
    EXPECT_THAT(warning("truncation"), HasSubstr("100% of the train rows reach max_length = 6"));
    std::filesystem::remove(workspace().run(run_of("std").id).snapshot_path(0));
    EXPECT_THAT(warning("damage"), HasSubstr("snapshots/0.h5 is missing"));
}

TEST_F(Findings, TestNoScoreWhosePredictionsAreLost) {
    run({.top = "seeds = [1, 2]", .methods = "[[method]]\nname = 'std'\n[[method]]\nname = 'head-only'"});
    const std::string id = listed_runs().at(0)["id"];
    std::filesystem::remove(workspace().run(id).snapshot_path(workspace().read_run(id).total_steps));
    const auto difference = found("quantity", "accuracy").at(0);
    EXPECT_EQ(difference["verdict"], "unclear");
    EXPECT_THAT(difference["text"].get<std::string>(), HasSubstr("predictions cannot be read"));
}

TEST_F(Findings, AdviseALowerRateAfterALossThatIsNotFinite) {
    EXPECT_EQ(eigenscope(run_arguments(StudyParts{.training = "learning_rate = 1e30"}.text())).status, 1);
    EXPECT_THAT(warning("error"),
                HasSubstr("not finite. The likely cause is too high a learning rate: try learning_rate = 0.0001"));
}

TEST_F(Findings, SayThatAModelPredictsOneClassButJudgeNoHarmNearChance) {
    run({.training = "epochs = 2\nlearning_rate = 0.5"});
    // The workbench's model has random weights, so it cannot search.
    EXPECT_THAT(found("harm", "unknown").at(0)["text"].get<std::string>(),
                testing::AllOf(HasSubstr("only one class"), HasSubstr("near chance")));
    EXPECT_EQ(found("kind", "retention").at(0)["on"], "general");
    EXPECT_THAT(warning("failed"), HasSubstr("the learning rate of 0.5 is too high"));
}

TEST_F(Findings, BlameTheRepresentationWhereTheLabelsAreNotInTheText) {
    auto lines = split(trimmed(read_file(bench / "train.tsv")), '\n');
    for (std::size_t line = 1; line < lines.size(); ++line) {
        lines[line] = split(lines[line], '\t')[0] + (line / 2 % 2 == 0 ? "\tbad" : "\tgood");
    }
    bench.write("unrelated.tsv", join(lines, "\n"));
    run({.task = "[task.splits.unrelated]\npath = 'unrelated.tsv'", .training = "epochs = 6\nlearning_rate = 3e-3"});
    EXPECT_EQ(found("fault", "representation").size(), 1U) << succeed({"findings", bench / "ws"});
}

TEST_F(Findings, BlameTheClassifierWhereOnlyTheLabelsAreSwapped) {
    run({.task = "[task.splits.swapped]\npath = 'eval.tsv'\nlabel_map = { bad = 'good', good = 'bad' }",
         .training = "epochs = 6\nlearning_rate = 3e-3"});
    const auto blamed = found("fault", "classifier");
    ASSERT_EQ(blamed.size(), 1U) << succeed({"findings", bench / "ws"});
    EXPECT_THAT(blamed[0]["text"].get<std::string>(), HasSubstr("Accuracy on swapped is"));
}

} // namespace
} // namespace eigenscope::test
