#include "core/results/tables/study_results.hpp"
#include "core/store/checkpoint.hpp"
#include "tests/app/command_line.hpp"

#include <cmath>

namespace eigenscope::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

class Robustness : public CommandLine {
protected:
    Robustness() {
        bench.write("hard.tsv",
                    "text\tlabel\tkind\ngreat fine dog\tyes\tplain\nso dull sad\tno\tplain\nhappy lovely\tyes\tplain\n"
                    "great lovely cat\tno\tironic\nawful poor book\tyes\tironic\nfine strong road\tno\tironic\n");
    }

    /// The rows of a table whose leading cells hold all of `labels`.
    std::vector<std::vector<results::Cell>> rows_of(const std::string& name,
                                                    const std::vector<std::string>& labels) const {
        const auto tables = results::results_of(results::open_source(workspace(), "test")).tables;
        const auto table = std::ranges::find(tables, name, &results::Table::name);
        auto rows = table == tables.end() ? throw std::runtime_error("no table " + name) : table->rows;
        std::erase_if(rows, [&](const auto& row) {
            return std::ranges::any_of(
                labels, [&](const auto& label) { return std::ranges::count(row, label, &results::Cell::words) == 0; });
        });
        return rows;
    }

    std::vector<std::string> methods() const {
        std::vector<std::string> names;
        std::ranges::transform(workspace().read_runs(), std::back_inserter(names), &store::RunRecord::method);
        return names;
    }

    StudyParts parts{
        .task =
            "[task.splits.hard]\npath = 'hard.tsv'\ntext = 'text'\nlabel = 'label'\nbreakdown = 'kind'\nlabel_map = { "
            "good = 'yes', bad = 'no' }",
        .methods = "[[method]]\nname = 'std'\n[bias]\nrows = 48\nlearning_rate = 1e-3"};
};

TEST_F(Robustness, OneBiasOnlyRunServesEveryMethodAndSeed) {
    parts.top = "seeds = [1, 2]";
    parts.methods = "[[method]]\nname = 'poe'\n[[method]]\nname = 'repina-i'\ndebias = 'reweight'\n[bias]\nrows = 48";
    run(parts);
    EXPECT_THAT(methods(), UnorderedElementsAre("bias-only", "poe", "poe", "repina-i", "repina-i"));
    const auto helper = run_of("bias-only");
    EXPECT_EQ(helper.total_steps, 3 * 2);
    const auto predictions =
        store::CheckpointReader(workspace().run(helper.id).predictions_path()).matrix("log_probabilities");
    ASSERT_EQ(predictions.rows, 160U);
    EXPECT_NEAR(std::exp(predictions.values[0]) + std::exp(predictions.values[1]), 1, 1e-6);
    EXPECT_THAT(workspace().read_study("test")->series, ElementsAre("STD++ (PoE)", "REPINA-I (ReW)", "Bias-only"));

    parts.methods = "[[method]]\nname = 'std'\ndebias = 'poe'\n[bias]\nrows = 48";
    run(parts);
    EXPECT_EQ(methods().size(), 5U) << "poe is short for this, so nothing runs again";
}

TEST_F(Robustness, DecouplingLeavesTheEncoderAsItWasAndSplitsTheGap) {
    run(parts);
    const auto folder = workspace().run(run_of("std").id);
    const auto weights = read_file(folder.checkpoint_path());

    parts.top = "seeds = [1]\ndecouple = true\ndirect_probe = true";
    run(parts);
    EXPECT_TRUE(read_file(folder.checkpoint_path()) == weights);
    std::map<std::string, double> accuracy;
    for (const auto& row : rows_of("decoupling", {"eval"})) {
        accuracy[row[2].words] = row.back().value;
    }
    EXPECT_EQ(accuracy.size(), 8U);
    EXPECT_GT(accuracy.at("STD++-head"), 90) << "a fresh head reads the tuned encoder";
    const auto shares = rows_of("shares", {"eval", "PoE"}).at(0);
    EXPECT_DOUBLE_EQ(shares.at(6).value, accuracy.at("STD++-PoE-head") - accuracy.at("STD++"));
    EXPECT_DOUBLE_EQ(shares.at(7).value, accuracy.at("STD++-PoE") - accuracy.at("STD++-PoE-head"));
    EXPECT_EQ(rows_of("directprobe", {"hard", "Clusters"}).at(0).back().value, 2)
        << "six points in 32 dimensions are separable";
}

TEST_F(Robustness, BreaksAChallengeSetDownAndComparesItsCentres) {
    run(parts);
    EXPECT_EQ(rows_of("breakdown", {"kind: plain", "yes"}).at(0).back().value, 100);
    EXPECT_EQ(rows_of("breakdown", {"kind: ironic", "no"}).at(0).back().value, 0);
    EXPECT_EQ(rows_of("out-of-distribution", {"hard"}).at(0).back().value, 50);
    EXPECT_EQ(rows_of("similarity", {"raw"}).size(), 6U);
    EXPECT_LT(rows_of("similarity", {"eval bad with eval good", "centred"}).at(0).back().value, -0.9);
    EXPECT_GT(rows_of("cls-against-mean", {"eval", "Accuracy from [MEAN]"}).at(0).back().value, 50);
}

} // namespace
} // namespace eigenscope::test
