// Regression and multi-label tasks, and `predict`, through the real programs.

#include "core/base/strings.hpp"
#include "core/store/snapshot.hpp"
#include "tests/app/command_line.hpp"
#include "tests/support/task_cases.hpp"

namespace eigenscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::vector<std::vector<std::string>> plain_csv(const std::string& text) {
    std::vector<std::vector<std::string>> rows;
    for (const auto& line : split(trimmed(text), '\n')) {
        rows.push_back(split(line, ','));
    }
    return rows;
}

class Kinds : public CommandLine {
protected:
    static std::string study(const std::string& tasks, const std::string& rest,
                             const std::string& top = "model = 'model'") {
        return fmt::format("{}\n{}{}\n", top, tasks, rest);
    }

    std::string refusal(const std::string& text) const {
        const auto answer = eigenscope(run_arguments(text));
        EXPECT_EQ(answer.status, 2) << text;
        return answer.errors;
    }

    const std::string plain = "[[method]]\nname = 'std'\n";
    const std::string brisk = "[training]\nepochs = 25\nlearning_rate = 5e-3\n";
};

class EachKind : public Kinds, public testing::WithParamInterface<std::string> {};

TEST_P(EachKind, TrainsScoresPredictsAndExportsAsTransformersDoes) {
    const auto& kind = GetParam();
    const auto expected = task_cases("trained.json")[kind];
    succeed(run_arguments(
        study(task_of_kind(kind),
              "[training]\nepochs = 1\nlearning_rate = 1e-2\nshuffle = false\ndropout = 0\nprecision = 'fp32'\n"
              "standardise = false\n" +
                  plain,
              fmt::format("model = '{}'", (reference_folder("task_kinds") / kind).string()))));
    const auto run = run_of("std");
    const auto history = history_of(run);
    ASSERT_TRUE(run.configuration.task.keeps_head);
    ASSERT_EQ(history.steps.size(), expected["losses"].size());
    for (const auto& step : history.steps) {
        EXPECT_NEAR(step.loss, expected["losses"][step.step - 1], 1e-4) << step.step;
    }
    EXPECT_NEAR(history.snapshots.back().loss, expected["eval_loss"], 1e-4);
    ASSERT_EQ(run.scores.at("eval").size(), expected["scores"].size());
    for (const auto& [metric, score] : run.scores.at("eval")) {
        EXPECT_NEAR(score, expected["scores"][metric], 1e-4) << metric;
    }

    const auto folder = workspace().run(run.id).path();
    const auto file = reference_folder("task_kinds") / "regression-eval.txt";
    const auto printed = succeed({"predict", file, "--model", folder});
    const auto rows = plain_csv(printed);
    const Matrix outputs = rows_in(expected["outputs"]);
    ASSERT_EQ(rows.size(), outputs.rows + 1);
    EXPECT_EQ(
        join(rows[0], " "),
        kind == "regression"
            ? "text similarity prediction"
            : "text similarity prediction probability_thing probability_good probability_animal probability_place");
    for (std::size_t cell = 0; cell < outputs.values.size(); ++cell) {
        const auto& row = rows[1 + cell / outputs.columns];
        EXPECT_NEAR(std::stod(row[row.size() - outputs.columns + cell % outputs.columns]), outputs.values[cell], 1e-3);
    }

    succeed({"export-model", folder, "--out", bench / "exported"});
    EXPECT_EQ(nlohmann::json::parse(read_file(bench / "exported/config.json"))["problem_type"],
              expected["problem_type"]);
    const auto again = plain_csv(succeed({"predict", file, "--model", bench / "exported", "--precision", "fp32"}));
    EXPECT_TRUE(std::ranges::equal(std::span(again).subspan(1), std::span(rows).subspan(1)));
}

TEST_P(EachKind, MethodsTablesFiguresAndFindingsWork) {
    const auto& kind = GetParam();
    const auto further =
        fmt::format("[task.splits.again]\npath = '{}/{}-train.txt'", reference_folder("task_kinds").string(), kind);
    const auto mood = "[[task]]\nname = 'mood'\ntrain = 'train.tsv'\neval = 'eval.tsv'\nfine_tune = false\n";
    const auto answer = eigenscope(
        run_arguments(study(task_of_kind(kind, further) + mood,
                            brisk + plain + "[[method]]\nname = 'repina-i'\nwith = ['lp-ft', 'r3f', 'wise-ft']\n",
                            "model = 'model'\nseeds = [1, 2]\nprobe = true\ndirect_probe = true")));
    ASSERT_EQ(answer.status, 0) << answer.errors;
    EXPECT_THAT(answer.errors, HasSubstr("direct_probe needs classes"));
    for (const auto& run : workspace().read_runs()) {
        EXPECT_TRUE(run.evaluated.contains({"transfer", "", "mood", store::last_step, "accuracy"}));
        EXPECT_FALSE(run.method == "std" && run.failed);
    }
    const std::string title = kind == "regression" ? "Pearson's r" : "micro F1";
    EXPECT_THAT(succeed({"findings", bench / "ws", "--all"}),
                AllOf(testing::ContainsRegex("in " + title + "(: | between )"), Not(HasSubstr("nan"))));
    succeed({"report", bench / "ws", "--out", bench / "report"});
    EXPECT_THAT(read_file(bench / "report/out-of-distribution.csv"), AllOf(HasSubstr(title), HasSubstr("again")));
    EXPECT_EQ(std::filesystem::exists(bench / "report/scores-by-class.csv"), kind != "regression");
    EXPECT_THAT(succeed({"values", bench / "ws"}), Not(HasSubstr(",accuracy,")));
}

TEST_P(EachKind, ScalesRepinasStrengthToItsLoss) {
    succeed(
        run_arguments(study(task_of_kind(GetParam()),
                            "[training]\nepochs = 1\n[[method]]\nname = 'repina-i'\nscale_by_task = [true, false]")));
    std::map<bool, double> weights;
    for (const auto& run : workspace().read_runs()) {
        weights[spec::flag_of(run.configuration.parameters, "scale_by_task")] = run.penalty_weights.at("repina-i");
    }
    EXPECT_DOUBLE_EQ(weights.at(true) / weights.at(false), GetParam() == "regression" ? 0.1 : 1.0 / 4);
}

TEST_P(EachKind, AKeptHeadHasNoStartToChoose) {
    const auto model = fmt::format("model = '{}'", (reference_folder("task_kinds") / GetParam()).string());
    for (const std::string start : {"linear", "transformers"}) {
        const auto training = fmt::format("[training]\nepochs = 1\nhead_start = '{}'\n", start);
        succeed(run_arguments(study(task_of_kind(GetParam()), training + plain, model)));
    }
    EXPECT_EQ(workspace().read_runs().size(), 1U);
}

INSTANTIATE_TEST_SUITE_P(Both, EachKind, testing::Values("regression", "multi-label"));

TEST_F(Kinds, TheLeastErrorIsChosenAndShownInItsOwnUnit) {
    succeed(run_arguments(study(task_of_kind("regression", "metric = 'mse'\nholdout_size = 30"),
                                "[training]\nepochs = 3\nlearning_rate = [1e-7, 1e-2, 1e-6]\n" + plain)));
    const auto stored = workspace().read_studies().front();
    EXPECT_EQ(stored.choices.begin()->second.setting, "learning_rate = 0.01");
    const auto chosen = workspace().read_run(std::ranges::find(stored.runs, true, &store::StudyRun::reported)->id);
    for (const auto& run : workspace().read_runs()) {
        EXPECT_EQ(run.failed, run.id != chosen.id);
    }
    succeed({"report", bench / "ws", "--out", bench / "report"});
    EXPECT_NEAR(std::stod(plain_csv(read_file(bench / "report/scores.csv"))[1][1]), chosen.score("eval", "mse"), 1e-4);
    EXPECT_THAT(read_file(bench / "report/index.html"), HasSubstr("MSE is not in per cent"));
}

TEST_F(Kinds, WhatNeedsClassesSaysSo) {
    EXPECT_THAT(refusal(study(task_of_kind("regression"), "[[method]]\nname = 'scl'")), HasSubstr("scl needs classes"));
    EXPECT_THAT(refusal(study(task_of_kind("multi-label"), plain + "debias = 'poe'")),
                HasSubstr("debiasing needs classes"));
    EXPECT_THAT(refusal(study(task_of_kind("regression", "label_noise = 0.1"), plain)),
                HasSubstr("label_noise needs classes"));
    EXPECT_THAT(refusal(study(task_of_kind("multi-label", "metric = 'mcc'"), plain)),
                HasSubstr("use micro_f1, macro_f1"));
    EXPECT_THAT(refusal(StudyParts{.task = "kind = 'regresion'"}.text()), HasSubstr("did you mean 'regression'"));
}

class Predicting : public CommandLine {
protected:
    CommandResult predict(const std::filesystem::path& file, const Arguments& flags = {}) const {
        Arguments arguments{"predict", file, "--model", workspace().run(run_of("std").id).path()};
        arguments.insert(arguments.end(), flags.begin(), flags.end());
        return eigenscope(arguments);
    }
};

TEST_F(Predicting, TheEvaluationFileGetsTheRunsOwnScore) {
    // max_length is so low that predicting from untruncated rows would give other results.
    run({.training = "epochs = 1\nlearning_rate = 1e-3\nmax_length = 6"});
    const auto rows = plain_csv(predict(bench / "eval.tsv").output);
    EXPECT_EQ(join(rows[0]), "text, label, prediction, probability_bad, probability_good");
    const auto set = store::read_embedding_set(workspace().run(run_of("std").id).snapshot_path(10));
    double right = 0;
    for (std::size_t row = 0; const auto& cells : std::span(rows).subspan(1)) {
        right += cells[1] == cells[2] ? 1 : 0;
        EXPECT_NEAR(std::stod(cells[3]) + std::stod(cells[4]), 1, 1e-5);
        EXPECT_NEAR(std::stod(cells[4]), 1 / (1 + std::exp(set.logits.row(row)[0] - set.logits.row(row)[1])), 5e-3);
        ++row;
    }
    EXPECT_DOUBLE_EQ(right / 40, run_of("std").score("eval", "accuracy"));
}

TEST_F(Predicting, TextStaysTextAndNothingIsPrintedBeforeAFault) {
    run({});
    EXPECT_THAT(predict(bench.write("odd.csv", "text,prediction\n\"=1+1, \"\"good\"\"\nfine\",old\n")).output,
                testing::StartsWith("text,input_prediction,prediction,probability_bad,probability_good\n"
                                    "\"'=1+1, \"\"good\"\"\nfine\",old,"));
    const auto gappy = bench.write("gappy.csv", "id,text\n1,a fine cat\n2,\n");
    EXPECT_THAT(predict(gappy), testing::FieldsAre(0, testing::EndsWith("\n2,,,,\n"), HasSubstr("line 3")));
    EXPECT_THAT(predict(bench.write("wide.csv", "id,text\n1,a fine cat\n2,a cat\n3,a,dog\n")),
                testing::FieldsAre(2, "", HasSubstr("line 4")));
    EXPECT_THAT(predict(gappy, {"--kind", "regression"}), testing::FieldsAre(2, "", HasSubstr("leave out --kind")));
    EXPECT_THAT(predict(gappy, {"--skip-bad-rows"}),
                testing::FieldsAre(0, HasSubstr("1,a fine cat,"), HasSubstr("Skipped 1")));
    EXPECT_THAT(predict(bench.write("pairs.csv", "premise,hypothesis\na cat,a dog\n")),
                testing::FieldsAre(2, "", HasSubstr("trained on single texts")));
    EXPECT_THAT(eigenscope({"predict", gappy, "--skip-bad-rows", "--model", bench / "model"}),
                testing::FieldsAre(2, "", HasSubstr("no trained head")));
}

} // namespace
} // namespace eigenscope::test
