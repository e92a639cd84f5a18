#include "core/results/report/methods_paragraph.hpp"
#include "tests/results/result_tables.hpp"

namespace eigenscope::results {
namespace {

using testing::HasSubstr;
using testing::Not;

class MethodsParagraph : public ResultTables {
protected:
    /// Adds a run that trained on 240 rows. The keys in `training` override the usual settings.
    void add_trained(const std::string& series, int seed, spec::Values training = {}) {
        add_run("t", series, seed, 80);
        study.conditions[0].model = "owner/encoder";
        study.conditions[0].train_rows = 240;
        training.merge(spec::Values{{"epochs", 5},
                                    {"batch_size", 16},
                                    {"max_length", 128},
                                    {"learning_rate", 2e-5},
                                    {"layer_decay", 1.0},
                                    {"warmup_ratio", 0.1},
                                    {"weight_decay", 0.0},
                                    {"max_grad_norm", 1.0},
                                    {"shuffle", true}});
        amend([&](store::RunRecord& run) {
            run.total_steps = 75;
            run.configuration.training = training;
            run.configuration.task.train.count = 240;
            run.configuration.task.splits["eval"].rows.count = 100;
            run.diversity["eval"].cls.n = 100;
            run.provenance = {{"precision", "fp32"}, {"device_name", "a CPU"}, {"eigenscope", "1.2"}};
        });
    }

    std::string paragraph() const {
        workspace.write_study(study);
        return methods_paragraph(RunTable(open_source(workspace, study.name)));
    }
};

TEST_F(MethodsParagraph, TellsEachMethodsOwnSettings) {
    for (const int seed : {1, 2}) {
        add_trained("A", seed);
        add_trained("B", seed, {{"learning_rate", 1e-3}, {"dropout", 0.0}});
    }
    EXPECT_EQ(paragraph(),
              "We fine-tuned encoder on t (240 training rows; accuracy on 100 evaluation rows), with A and B. Each "
              "method had 2 seeds. On each task, all methods had the same rows. Training used AdamW with a linearly "
              "decaying learning rate for 5 epochs, with batches of 16 rows, inputs truncated to 128 tokens, a peak "
              "learning rate of 2e-05, linear warm-up over 0.1 of the updates, no weight decay and gradients clipped "
              "at a norm of 1. B instead had a peak learning rate of 0.001 and a dropout of 0. Training ran in fp32 on "
              "a CPU. Spectra and RankMe were computed on 100 evaluation rows. Differences from A were paired by row "
              "and seed, with 95% confidence intervals from a jackknife over seeds and rows, and corrected for "
              "multiple comparisons by Holm's procedure. Experiments used Eigenscope 1.2.");
}

TEST_F(MethodsParagraph, TellsOfEarlyStoppingAndOfSettingsThatAreOff) {
    for (const int seed : {1, 2}) {
        add_trained("A", seed, {{"epochs", 50}, {"patience", 2}, {"max_grad_norm", 0.0}, {"warmup_ratio", 0.0}});
        amend([&](store::RunRecord& run) {
            run.total_steps = run.best_step = 15 * seed;
            run.last_trained_step = run.best_step + 30;
            run.configuration.task.splits["holdout"].rows.count = 60;
        });
    }
    for (const char* words :
         {"at most 50 epochs", "no warm-up", "no gradient clipping",
          "scored on 60 held-out rows every 15 updates, and the weights of the best checkpoint were kept",
          "stopped early after 2 evaluations", "ended after 45 to 60 updates", "of step 15 to 30"}) {
        EXPECT_THAT(paragraph(), HasSubstr(words));
    }
}

TEST_F(MethodsParagraph, ClaimsNothingOfRunsThatWereTrainedElsewhere) {
    add_trained("A", 1);
    add_trained("A", 2);
    add_trained("mine", 1, {{"learning_rate", 0.5}});
    amend([](store::RunRecord& run) {
        run.origin = {store::RunOrigin::Kind::recorded, store::RunOrigin::ChosenOn::evaluation_rows};
    });
    add_trained("theirs", 1);
    amend([](store::RunRecord& run) {
        run.origin.kind = store::RunOrigin::Kind::imported;
        run.configuration.imported.emplace();
    });
    for (const char* words :
         {"mine and theirs had 1 seed; A had 2 seeds", "mine was trained by a separate script",
          "theirs was trained elsewhere", "checkpoints of mine were chosen on the evaluation rows"}) {
        EXPECT_THAT(paragraph(), HasSubstr(words));
    }
    for (const char* words : {"same rows", "0.5", "jackknife"}) {
        EXPECT_THAT(paragraph(), Not(HasSubstr(words)));
    }
}

TEST_F(MethodsParagraph, ClaimsNoTrainingAndNoScoreWhereThereWasNone) {
    add_trained("A", 1, {{"epochs", 0}});
    amend([](store::RunRecord& run) {
        run.total_steps = 0;
        run.scores.clear();
    });
    EXPECT_EQ(paragraph(), "We evaluated encoder on t, with A. A had 1 seed. A was evaluated without training. Spectra "
                           "and RankMe were computed on 100 evaluation rows. Experiments used Eigenscope 1.2.");
}

} // namespace
} // namespace eigenscope::results
