// Where a run's settings come from: the study's file, the stored study, and the defaults.

#include "core/spec/methods.hpp"
#include "core/study/templates/single_run.hpp"
#include "tests/app/command_line.hpp"

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class StoredSettings : public CommandLine {
protected:
    /// Launches the study, and returns the runs that it adds.
    std::vector<store::RunRecord> launch(const std::string& text) {
        const auto before = store::Workspace::exists(bench / "ws") ? workspace().run_ids() : std::vector<std::string>();
        const auto answer = eigenscope(run_arguments(text));
        EXPECT_EQ(answer.status, 0) << answer.errors;
        said = answer.errors;
        auto runs = workspace().read_runs();
        std::erase_if(runs, [&](const auto& run) { return std::ranges::count(before, run.id) > 0; });
        std::ranges::sort(runs, {}, &store::RunRecord::method);
        return runs;
    }

    static double setting_of(const store::RunRecord& run, const std::string& key) {
        const auto& own = run.configuration;
        return spec::number_of(own.parameters.contains(key) ? own.parameters : own.training, key);
    }

    std::string said;
};

TEST_F(StoredSettings, TakeThePlaceOfDefaultsThatHaveChangedSince) {
    StudyParts parts{.training = "epochs = 1\nweight_decay = 0.1", .methods = "[[method]]\nname = 'repina-i'"};
    launch(parts.text());
    // Make the stored study look as if it had been launched under other defaults.
    auto stored = *workspace().read_study("test");
    stored.settings.at(0).parameters["strength"] = 0.05;
    stored.settings.at(0).training["warmup_ratio"] = 0.25;
    stored.storage["probe_rows"] = 12;
    workspace().write_study(stored);

    parts = {.top = "seeds = [2]", .training = "epochs = 1", .methods = parts.methods + "\n[[method]]\nname = 'wc'"};
    const auto added = launch(parts.text());
    ASSERT_EQ(added.size(), 2U);
    EXPECT_EQ(setting_of(added[0], "strength"), 0.05);
    for (const auto& run : added) {
        EXPECT_EQ(setting_of(run, "warmup_ratio"), 0.25) << "a new method trains as the others do";
        EXPECT_EQ(setting_of(run, "weight_decay"), 0) << "a key that is removed gets its default";
        EXPECT_EQ(spec::integer_of(run.configuration.storage, "probe_rows"), 12);
    }
    EXPECT_THAT(said, HasSubstr("(strength = 0.05, warmup_ratio = 0.25), where today's defaults give strength = 0.3"));
    EXPECT_THAT(launch(study::study_of_run(*workspace().read_study("test"), added[0])), testing::IsEmpty())
        << "a duplicate is the same run";

    parts.methods = "[[method]]\nname = 'repina-i'\nlambda = 0.1";
    const auto in_papers_form = launch(parts.text()).at(0);
    EXPECT_EQ(in_papers_form.configuration.parameters.at("strength"), spec::Value());
    EXPECT_EQ(setting_of(in_papers_form, "warmup_ratio"), 0.25);
}

TEST_F(StoredSettings, ARecordFromBeforeAKeyExistedKeepsWhatItsRunsDid) {
    StudyParts parts{.training = "epochs = 1\nhead_start = 'transformers'",
                     .methods = "[[method]]\nname = 'repina-mlp'\nscale = 0.1\nscale_by_task = false"};
    const auto first = launch(parts.text()).at(0);
    parts = {.training = "epochs = 1", .methods = "[[method]]\nname = 'repina-mlp'"};
    auto stored = *workspace().read_study("test");
    stored.source = parts.text();
    stored.settings.at(0).training.erase("head_start");
    std::erase_if(stored.settings.at(0).parameters, [](const auto& own) { return own.first.starts_with("scale"); });
    workspace().write_study(stored);

    EXPECT_THAT(launch(parts.text()), testing::IsEmpty());
    parts.top = "seeds = [2]";
    const auto second = launch(parts.text()).at(0);
    EXPECT_EQ(second.configuration.parameters, first.configuration.parameters);
    EXPECT_EQ(second.configuration.training, first.configuration.training);
}

TEST_F(StoredSettings, ALinearHeadStartRaisesALowRateForEveryMethod) {
    const auto head_rates = [&](const std::string& training) {
        std::vector<spec::Value> rates;
        for (const auto& run : launch(StudyParts{.training = "epochs = 1\n" + training,
                                                 .methods = "[[method]]\nname = 'std'\n[[method]]\nname = 'repina-i'"}
                                          .text())) {
            rates.push_back(run.configuration.training.at("head_learning_rate"));
        }
        return rates;
    };
    using testing::ElementsAre;
    EXPECT_THAT(head_rates("learning_rate = 5e-5"), ElementsAre(spec::Value(1e-4), spec::Value(1e-4)));
    EXPECT_THAT(head_rates("learning_rate = 1e-5"), ElementsAre(spec::Value(5e-5), spec::Value(5e-5)));
    EXPECT_THAT(head_rates("head_learning_rate = 1e-6"), ElementsAre(spec::Value(1e-6), spec::Value(1e-6)));
    for (const auto* unchanged : {"learning_rate = 1e-3", "head_start = 'transformers'"}) {
        EXPECT_THAT(head_rates(unchanged), ElementsAre(spec::Value(), spec::Value())) << unchanged;
    }
}

TEST_F(StoredSettings, AMethodsOwnRateGivesWayOnlyToOneThatIsMeantForIt) {
    const std::string lora = "[[method]]\nname = 'lora'\n";
    StudyParts parts{.training = "epochs = 1\nlearning_rate = 2e-5",
                     .methods = lora + "[[method]]\nname = 'std'\n[[method]]\nname = 'wise-ft'\nwith = 'lora'"};
    auto added = launch(parts.text());
    const auto own = spec::number_of(spec::find_method("lora").rates, "learning_rate");
    EXPECT_EQ(setting_of(added.at(0), "learning_rate"), own);
    EXPECT_EQ(setting_of(added.at(1), "learning_rate"), 2e-5);
    EXPECT_EQ(setting_of(added.at(2), "learning_rate"), own);
    EXPECT_THAT(said, HasSubstr("LoRA trains at its own learning_rate"));
    EXPECT_THAT(launch(study::study_of_run(*workspace().read_study("test"), added[0])), testing::IsEmpty());

    parts.methods = "[[method]]\nname = 'head-only'\nlearning_rate = 0.02\n[[method]]\nname = 'std'";
    added = launch(parts.text());
    EXPECT_EQ(setting_of(added.at(0), "learning_rate"), 0.02);
    EXPECT_EQ(added.at(0).configuration.training.at("head_learning_rate"), spec::Value());

    parts = {.training = "epochs = 1\nlearning_rate = 0.03", .methods = lora};
    EXPECT_EQ(setting_of(launch(parts.text()).at(0), "learning_rate"), 0.03) << "it can be meant for no other method";
    parts.methods += "[[method]]\nname = 'std'";
    EXPECT_EQ(launch(parts.text()).size(), 1U) << "another method changes none of its runs";
}

} // namespace
} // namespace eigenscope::test
