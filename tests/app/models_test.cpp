#include "core/results/tables/study_results.hpp"
#include "core/store/snapshot.hpp"
#include "tests/app/command_line.hpp"

namespace eigenscope::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

class Models : public CommandLine {
protected:
    store::EmbeddingSet embed(const std::filesystem::path& model) const {
        succeed({"embed", bench / "eval.tsv", "--model", model, "--out", bench / "x.h5", "--precision", "fp32"});
        return store::read_embedding_set(bench / "x.h5");
    }

    store::EmbeddingSet snapshot_of(const store::RunRecord& run, int step) const {
        return store::read_embedding_set(workspace().run(run.id).snapshot_path(step));
    }

    nlohmann::json trainers_results() const { return nlohmann::json::parse(read_file(bench / "trainer.json")); }

    std::vector<float> trainers_logits() const {
        std::vector<float> logits;
        for (const auto& row : trainers_results()["logits"].get<std::vector<std::vector<float>>>()) {
            logits.insert(logits.end(), row.begin(), row.end());
        }
        return logits;
    }

    const std::string exact = "epochs = 1\nlearning_rate = 1e-3\nprecision = 'fp32'";
};

TEST_F(Models, PythonReadsARunAndItsExportAndAgrees) {
    run({.training = exact});
    const auto run = run_of("std");
    succeed({"export-model", workspace().run(run.id).path(), "--out", bench / "exported"});
    const auto answer =
        call(EIGENSCOPE_PYTHON, {"-B", std::filesystem::path(EIGENSCOPE_SCRIPTS) / "audit_run.py",
                                 workspace().run(run.id).path(), bench / "exported", bench / "eval.tsv"});
    ASSERT_EQ(answer.status, 0) << answer.errors;
    const auto audit = nlohmann::json::parse(answer.output);
    for (const auto& [metric, score] : run.scores.at("eval")) {
        EXPECT_NEAR(score, audit["scores"][metric], 1e-12) << metric;
    }
    EXPECT_NEAR(run.diversity.at("eval").cls.gm.at(5) / audit["gm5"].get<double>(), 1, 1e-9);
    EXPECT_NEAR(run.evaluated.at({"cls_mean_cosine", "", "eval", store::last_step, "cls_mean_cosine"}), audit["cosine"],
                1e-6);
    EXPECT_EQ(run.evaluated.at({"from_mean", "", "eval", store::last_step, "accuracy"}), audit["accuracy_from_mean"]);
    EXPECT_EQ(audit["same_names"], true);
    for (const auto* error : {"logit_error", "cls_error", "mean_error"}) {
        EXPECT_LT(audit[error], 1e-4) << error;
    }
    const auto again = eigenscope({"export-model", workspace().run(run.id).path(), "--out", bench / "exported"});
    EXPECT_EQ(again.status, 2);
    EXPECT_THAT(again.errors, HasSubstr("not an empty folder"));
}

TEST_F(Models, EmbeddingGivesTheFirstAndLastSnapshotEvenFromAMovedWorkspace) {
    run({.training = exact, .methods = "[[method]]\nname = 'reinit'"});
    const auto run = run_of("reinit");
    const auto pretrained = embed(bench / "model");
    EXPECT_THAT(pretrained.cls.values, Pointwise(FloatNear(1e-5F), snapshot_of(run, 0).cls.values));
    EXPECT_TRUE(pretrained.logits.empty());

    const auto last = snapshot_of(run, 10);
    std::filesystem::rename(bench / "ws", bench / "moved");
    std::filesystem::remove_all(bench / "model");
    const auto tuned = embed(bench / "moved/runs" / run.id);
    EXPECT_THAT(tuned.logits.values, Pointwise(FloatNear(1e-5F), last.logits.values));
    EXPECT_THAT(tuned.logit_names, ElementsAre("bad", "good"));
    EXPECT_EQ(tuned.label, last.label);
}

TEST_F(Models, AFineTunedCheckpointIsScoredByNameWithoutTraining) {
    succeed(run_arguments("model = 'trainer/checkpoint-20'\n[[task]]\nname = 'mood'\neval = 'eval.tsv'\n"
                          "[[method]]\nname = 'std'\nepochs = 0\nprecision = 'fp32'"));
    const auto run = run_of("std");
    EXPECT_EQ(run.score("eval", "accuracy"), trainers_results()["accuracy"]);
    EXPECT_THAT(snapshot_of(run, 0).logit_names, ElementsAre("good", "bad"));
    EXPECT_THAT(snapshot_of(run, 0).logits.values, Pointwise(FloatNear(1e-4F), trainers_logits()));
}

TEST_F(Models, AModelWithoutAHeadGetsNoScoreWithoutTraining) {
    run({.training = "epochs = 0"});
    const auto run = run_of("std");
    EXPECT_EQ(run.status, store::Status::finished);
    EXPECT_TRUE(run.scores.empty());
    EXPECT_TRUE(embed(workspace().run(run.id).path()).logits.empty());
}

TEST_F(Models, ATrainerFolderStandsBesideOurRuns) {
    run({.training = exact,
         .methods = "[[method]]\nname = 'std'\n[[import]]\npath = 'trainer'\nmethod = 'mine'\nseed = 1"});
    const auto imported = run_of("mine");
    EXPECT_THAT(workspace().run(imported.id).snapshot_steps(), ElementsAre(0, 10, 20));
    EXPECT_EQ(snapshot_of(imported, 0).cls, snapshot_of(run_of("std"), 0).cls);
    EXPECT_THAT(snapshot_of(imported, 20).logits.values, Pointwise(FloatNear(1e-4F), trainers_logits()));
    EXPECT_EQ(imported.score("eval", "accuracy"), trainers_results()["accuracy"]);

    std::vector<double> losses;
    for (const auto& step : history_of(imported).steps) {
        losses.push_back(step.loss);
    }
    EXPECT_EQ(losses, trainers_results()["losses"].get<std::vector<double>>());
    const auto comparison = results::results_of(results::open_source(workspace(), "test")).tables.at(0);
    EXPECT_THAT(results::to_markdown(comparison), HasSubstr("| mine (imported) |"));
}

TEST_F(Models, NewerFamiliesAreImportedTrainedAndExported) {
    const auto logits_in_python = [&](const std::string& action, const Arguments& names) {
        Arguments arguments = {"-B", std::filesystem::path(EIGENSCOPE_SCRIPTS) / "family_runs.py", action, bench / ""};
        arguments.insert(arguments.end(), names.begin(), names.end());
        const auto answer = call(EIGENSCOPE_PYTHON, arguments);
        EXPECT_EQ(answer.status, 0) << answer.errors;
        return nlohmann::json::parse(answer.output).get<std::map<std::string, std::vector<float>>>();
    };
    const Arguments families = {"xlm-roberta", "mpnet", "modernbert", "gpt2", "llama"};
    auto study = "model = " + nlohmann::json(families).dump() +
                 "\nseeds = [1]\n[[task]]\nname = 'mood'\ntrain = 'train.tsv'\neval = 'eval.tsv'\n[training]\n" +
                 exact + "\n[[method]]\nname = 'std'\nhead_pooling = 'mean'\n[[method]]\nname = 'repina-mlp'\n";
    for (const auto& family : families) {
        study += fmt::format("[[import]]\npath = '{0}-trainer'\nmodel = '{0}'\nmethod = 'mine'\nseed = 1\n", family);
    }
    const auto imported = logits_in_python("train", families);
    succeed(run_arguments(study));

    std::map<std::string, std::vector<float>> trained;
    Arguments exports;
    for (const auto& run : workspace().read_runs()) {
        const auto logits = snapshot_of(run, workspace().run(run.id).snapshot_steps().back()).logits.values;
        const auto family = std::filesystem::path(run.configuration.model.name).filename().string();
        if (run.configuration.imported) {
            EXPECT_THAT(logits, Pointwise(FloatNear(1e-4F), imported.at(family))) << family;
        } else {
            exports.push_back(family + '-' + run.method);
            trained[exports.back()] = logits;
            succeed({"export-model", workspace().run(run.id).path(), "--out", bench / exports.back()});
        }
    }
    ASSERT_EQ(workspace().read_runs().size(), 3 * families.size());
    for (const auto& [name, logits] : logits_in_python("score", exports)) {
        EXPECT_THAT(logits, Pointwise(FloatNear(1e-4F), trained.at(name))) << name;
    }
}

} // namespace
} // namespace eigenscope::test
