// Workspaces of format 1, as both releases wrote them. The archives never change.

#include "core/spec/methods.hpp"
#include "core/spec/training.hpp"
#include "tests/faults/faults.hpp"

#include <csignal>

namespace eigenscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Migration : public Faults {
protected:
    /// The study's text after the upgrade step that the changelog gives.
    std::string study_text(const std::string& name) const {
        auto text = read_file(bench / (name + ".toml"));
        const auto line = text.find("defaults = ");
        return line == std::string::npos ? text : text.erase(line, text.find('\n', line) - line);
    }

    CommandResult run_text(const std::string& text, const Arguments& options = {},
                           const std::string& folder = "ws") const {
        auto arguments = run_arguments(text, folder);
        arguments.insert(arguments.end(), options.begin(), options.end());
        auto answer = eigenscope(arguments);
        EXPECT_EQ(answer.status, 0) << answer.errors;
        return answer;
    }

    /// Sets the model's folder first, since the archive holds no path of the machine that made it.
    void resume(const std::string& id) const {
        auto record = workspace().read_run(id);
        record.configuration.model.folder = bench / "model";
        workspace().run(id).write(record);
        succeed({"resume", bench / "ws", id, "--wait"});
        EXPECT_THAT(read_file(workspace().run(id).log_path()), HasSubstr(fmt::format("from update {} ", record.step)));
    }

    static std::vector<double> losses_of(const store::RunFolder& folder) {
        std::vector<double> losses;
        std::ranges::transform(store::read_history(folder.events_path()).steps, std::back_inserter(losses),
                               &store::StepEvent::loss);
        return losses;
    }

    int version_of(const std::string& file) const {
        return nlohmann::json::parse(read_file(bench / "ws" / file))["format_version"];
    }

    /// The workspace's files, except for locks, the cache and the temporary files of killed writers.
    Parts stored_files(const std::string& folder = "ws") const {
        auto files = files_under(bench / folder);
        std::erase_if(files, [](const auto& file) {
            return file.first.ends_with("lock") || file.first.ends_with(".partial") || file.first.starts_with("cache");
        });
        return files;
    }
};

TEST_F(Migration, ChangesOnlyTheRecordsAndGivesEachRunEverySetting) {
    for (const auto* archive : {"workspace-defaults-1.tar.xz", "workspace-format-1-later.tar.xz"}) {
        std::filesystem::remove_all(bench / "ws");
        unpack(archive);
        const auto before = stored_files();
        succeed({"runs", bench / "ws"});
        for (const auto& [name, content] : stored_files()) {
            if (name.ends_with("/run.json") || name.starts_with("studies/") || name == "workspace.json") {
                EXPECT_EQ(version_of(name), 2) << name;
            } else {
                EXPECT_TRUE(content == before.at(name)) << name;
            }
        }
        for (const auto& run : workspace().read_runs()) {
            for (const auto& parameter : spec::find_method(run.method).parameters({})) {
                EXPECT_TRUE(run.configuration.parameters.contains(parameter.name)) << parameter.name;
            }
            for (const auto& parameter : spec::training_parameters({})) {
                EXPECT_TRUE(run.configuration.training.contains(parameter.name)) << parameter.name;
            }
        }
        succeed({"report", bench / "ws", "--out", bench / archive});
    }
}

TEST_F(Migration, AKillAtAnyPointLosesNothing) {
    unpack("workspace-format-1-later.tar.xz");
    std::filesystem::copy(bench / "ws", bench / "original", std::filesystem::copy_options::recursive);
    const Arguments listing = {"runs", bench / "ws", "--json"};
    const auto listed = finish(spawn(EIGENSCOPE_PROGRAM, listing, under({}))).errors;
    const auto migrated = stored_files();
    const auto count = changes().size();
    ASSERT_GT(count, 20U);
    for (std::size_t at = 1; at <= count; ++at) {
        std::filesystem::remove_all(bench / "ws");
        std::filesystem::copy(bench / "original", bench / "ws", std::filesystem::copy_options::recursive);
        ASSERT_EQ(finish(spawn(EIGENSCOPE_PROGRAM, listing, under({.effect = "kill", .at = at}))).status, -SIGKILL);
        EXPECT_EQ(succeed(listing), listed) << at;
        EXPECT_EQ(differences(stored_files(), migrated), "") << at;
    }
}

TEST_F(Migration, IsDoneInMemoryWhereNothingCanBeWrittenOrARunIsInUse) {
    unpack("workspace-format-1.tar.xz");
    const auto before = stored_files();
    const Arguments values = {"values", bench / "ws"};
    const auto unwritable = finish(spawn(EIGENSCOPE_PROGRAM, values, under({.effect = "fill"})));
    EXPECT_EQ(unwritable.status, 0) << unwritable.errors;
    lift_fault();
    {
        const auto lock = store::RunFolder(*std::filesystem::directory_iterator(bench / "ws/runs")).try_lock();
        EXPECT_EQ(finish(spawn(EIGENSCOPE_PROGRAM, values)).errors, unwritable.errors);
    }
    EXPECT_EQ(differences(stored_files(), before), "");
    EXPECT_EQ(finish(spawn(EIGENSCOPE_PROGRAM, values)).errors, unwritable.errors);
    EXPECT_EQ(version_of("workspace.json"), 2);
}

TEST_F(Migration, WaitsForAnEngineOnAnotherHost) {
    unpack("workspace-defaults-1.tar.xz");
    const store::RunFolder folder(bench / "ws/runs/e6978baf1535");
    auto stored = nlohmann::json::parse(read_file(folder.record_path()));
    stored["status"] = "running";
    write_file(folder.record_path(), stored.dump());
    folder.beat({.step = 6});

    const auto before = stored_files();
    EXPECT_THAT(succeed({"runs", bench / "ws"}), HasSubstr("running"));
    EXPECT_EQ(differences(stored_files(), before), "");
}

TEST_F(Migration, TakesTheMajorityClassFromTheTrainingRowsOnce) {
    unpack("workspace-defaults-1.tar.xz");
    // As if the first release had found a class of 90% among the scored rows, and the run had scored 87.5%.
    const auto file = bench / "ws/runs/8a7081d897d6/run.json";
    auto stored = nlohmann::json::parse(read_file(file));
    stored["failed"] = true;
    stored["scores"]["eval"].update({{"accuracy", 0.875}, {"mcc", 0.5}});
    stored["majority_scores"]["eval"]["accuracy"] = 0.9;
    write_file(file, stored.dump());

    succeed({"runs", bench / "ws"});
    stored = nlohmann::json::parse(read_file(file));
    EXPECT_EQ(stored["failed"], false);
    EXPECT_EQ(stored["majority_scores"]["eval"]["accuracy"], 0.5) << "both classes have four of the eight rows";
}

TEST_F(Migration, AStudyOfTheFirstReleaseKeepsItsSettingsUntilAskedToTakeTodays) {
    unpack("workspace-defaults-1.tar.xz");
    const auto ids = workspace().run_ids();
    const auto finished = workspace().run(run_of("repina-i").id);
    const auto weights = read_file(finished.checkpoint_path());
    const auto text = study_text("defaults");

    EXPECT_THAT(run_text(text).errors,
                AllOf(HasSubstr("REPINA-I keeps the settings that the study was launched with (head_start = "
                                "transformers, lambda = 0.05, layer = 1, pooling = cls, scale_by_task = false), where "
                                "today's defaults give head_start = linear, layer = 2, pooling = mean"),
                      HasSubstr("LoRA keeps the settings that the study was launched with (head_start = transformers, "
                                "learning_rate = 2e-05)")));
    EXPECT_TRUE(read_file(finished.checkpoint_path()) == weights);
    const auto before = files_under(finished.path());
    EXPECT_THAT(run_text(text).output, HasSubstr("In REPINA-MLP, the MLP starts at random"));
    EXPECT_EQ(workspace().run_ids(), ids);

    const auto answer = run_text(text, {"--new-defaults"});
    EXPECT_THAT(answer.output, HasSubstr("In REPINA-MLP, the MLP starts as the identity"));
    EXPECT_EQ(workspace().run_ids().size(), 2 * ids.size()) << "every method now starts another head";
    EXPECT_THAT(run_text(text).errors, Not(HasSubstr("keeps the settings")));
    EXPECT_EQ(differences(files_under(finished.path()), before), "");
    EXPECT_THAT(succeed({"values", bench / "ws", "--study", "defaults (earlier)"}),
                HasSubstr(finished.path().filename().string()));
}

// The stored losses are from another processor, so they agree to rounding only.
TEST_F(Migration, AResumedRunGoesOnAsTheFirstReleaseBeganItAndKeepsItsId) {
    unpack("workspace-defaults-1.tar.xz");
    const auto id = run_of("repina-mlp").id;
    ASSERT_GE(losses_of(workspace().run(id)).size(), 3U);
    resume(id);

    const auto text = study_text("defaults");
    run_text(text.substr(0, text.find("[[method]]")) +
                 "[[method]]\nname = 'repina-mlp'\nlambda = 0.01\nstart = 'glorot'\nhead_start = 'transformers'",
             {}, "fresh");
    EXPECT_THAT(
        losses_of(workspace().run(id)),
        testing::Pointwise(testing::DoubleNear(1e-5), losses_of(store::Workspace::open(bench / "fresh").run(id))));
}

TEST_F(Migration, AStudyOfTheLaterReleaseGoesOnAndANewSeedTakesItsSettings) {
    unpack("workspace-format-1-later.tar.xz");
    EXPECT_THAT(eigenscope({"run", bench / "later.toml", "--workspace", bench / "ws"}).errors,
                HasSubstr("unknown key 'defaults'; delete that line"));
    const auto ids = workspace().run_ids();
    resume(run_of("repina-mlp").id);
    run_text(study_text("later"));
    EXPECT_THAT(run_text(study_text("later")).errors, HasSubstr("5 runs, all finished"));
    EXPECT_EQ(workspace().run_ids(), ids);

    run_text("seeds = [1, 2]\n" + study_text("later"));
    std::map<std::string, std::vector<store::RunConfiguration>> seeds;
    for (const auto& run : workspace().read_runs()) {
        seeds[run.method + run.configuration.task.name].push_back(run.configuration);
    }
    seeds.erase("stdmarked");
    ASSERT_EQ(seeds.size(), 5U);
    for (const auto& [name, both] : seeds) {
        ASSERT_EQ(both.size(), 2U) << name;
        EXPECT_EQ(both[0].parameters, both[1].parameters) << name;
        EXPECT_EQ(both[0].training, both[1].training) << name;
        EXPECT_EQ(spec::number_of(both[0].training, "learning_rate"), 3e-3) << name;
    }
}

TEST_F(Migration, RowsThatAreNowReadDifferentlyGetNewRunsBesideTheEarlierOnes) {
    unpack("workspace-format-1-later.tar.xz");
    const auto earlier = workspace().read_study("markers")->runs.at(0).id;
    EXPECT_THAT(workspace().read_run(earlier).configuration.task.outputs, testing::ElementsAre("0", "1", "NA"));

    EXPECT_THAT(run_text(study_text("markers")).errors,
                AllOf(HasSubstr("The files of marked give other rows or labels"), HasSubstr("markers (earlier)")));
    const auto later = workspace().read_study("markers")->runs.at(0).id;
    EXPECT_THAT(workspace().read_run(later).configuration.task.outputs, testing::ElementsAre("0", "1"));
    EXPECT_THAT(succeed({"values", bench / "ws"}), AllOf(HasSubstr(earlier), HasSubstr(later)));
}

} // namespace
} // namespace eigenscope::test
