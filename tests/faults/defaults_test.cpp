#include "tests/faults/faults.hpp"

#include <set>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

/// On a copy of the workspace that tests/reference/first_defaults.py made with the first release.
class FirstDefaults : public Faults {
protected:
    FirstDefaults() { unpack("workspace-defaults-1.tar.xz"); }

    Answer run_study(const std::string& first_line = "", const std::string& workspace_name = "ws") const {
        const auto file = bench.write("again.toml", first_line + '\n' + read_file(bench / "defaults.toml"));
        auto answer = eigenscope({"run", file, "--workspace", bench / workspace_name});
        EXPECT_EQ(answer.status, 0) << answer.errors;
        return answer;
    }

    static std::vector<double> losses_of(const store::RunFolder& folder) {
        std::vector<double> losses;
        std::ranges::transform(store::read_history(folder.events_path()).steps, std::back_inserter(losses),
                               &store::StepEvent::loss);
        return losses;
    }
};

TEST_F(FirstDefaults, AStoredStudyKeepsThemAndSaysHowToTakeTheNewOnes) {
    const auto ids = workspace().run_ids();
    const auto finished = workspace().run(run_of("repina-i").id);
    const auto before = files_under(finished.path());
    const auto stopped = run_of("repina-mlp");

    EXPECT_THAT(run_study().errors, HasSubstr("put defaults = 2 at the top of the study file"));
    EXPECT_EQ(workspace().run_ids(), ids);
    EXPECT_EQ(differences(files_under(finished.path()), before), "");
    EXPECT_THAT(read_file(workspace().run(stopped.id).log_path()),
                HasSubstr(fmt::format("from update {} ", stopped.step)));
    EXPECT_THAT(run_study().output, HasSubstr("In REPINA-MLP, the MLP starts at random"));
    EXPECT_EQ(workspace().run_ids(), ids) << "the edition is remembered";

    const auto answer = run_study("defaults = 2");
    EXPECT_THAT(answer.output, HasSubstr("In REPINA-MLP, the MLP starts as the identity"));
    EXPECT_THAT(answer.errors, testing::Not(HasSubstr("defaults = 2")));
    std::set<std::string> added;
    for (const auto& run : workspace().read_runs()) {
        if (std::ranges::count(ids, run.id) == 0) {
            added.insert(run.method);
        }
    }
    EXPECT_THAT(added, testing::IsSupersetOf({"repina-i", "repina-mlp"}));
    EXPECT_FALSE(added.contains("std"));
    EXPECT_EQ(differences(files_under(finished.path()), before), "");
}

// The stored losses are from another processor, so they agree to rounding only.
TEST_F(FirstDefaults, AResumedRunGoesOnAsTheFirstReleaseBeganIt) {
    const auto stopped = workspace().run(run_of("repina-mlp").id);
    const auto begun = losses_of(stopped);
    ASSERT_GE(begun.size(), 3U);
    // The archive has no path of the machine that made it.
    auto record = stopped.read();
    record.configuration.model.folder = bench / "model";
    stopped.write(record);
    succeed({"resume", bench / "ws", stopped.read().id, "--wait"});

    run_study("defaults = 1", "fresh");
    const auto fresh = store::Workspace::open(bench / "fresh");
    EXPECT_EQ(fresh.run_ids(), workspace().run_ids());
    for (const auto* method : {"repina-i", "repina-mlp"}) {
        const auto id = run_of(method).id;
        EXPECT_THAT(losses_of(workspace().run(id)),
                    testing::Pointwise(testing::DoubleNear(1e-5), losses_of(fresh.run(id))))
            << method;
    }
}

} // namespace
} // namespace eigenscope::test
