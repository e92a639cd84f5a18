// Workers that take run after run.

#include "core/store/snapshot.hpp"
#include "tests/app/command_line.hpp"

#include <fmt/format.h>

#include <set>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class Workers : public CommandLine {
protected:
    static std::pair<std::vector<double>, Matrix> trace_of(const store::Workspace& in, const store::RunRecord& run) {
        std::vector<double> losses;
        const auto history = store::read_history(in.run(run.id).events_path());
        std::ranges::transform(history.steps, std::back_inserter(losses), &store::StepEvent::loss);
        losses.push_back(history.snapshots.back().diversity.cls.rankme);
        return {losses, store::read_embedding_set(in.run(run.id).snapshot_path(run.total_steps)).logits};
    }
};

TEST_F(Workers, ARunIsBitForBitThatOfAFreshProcessWhateverCameBefore) {
    // These methods change the weights in place, replace some of them, or read the cached targets and tokens.
    const std::vector<std::string> methods{"name = 'wise-ft'\npoints = 2", "name = 'reinit'", "name = 'repina-i'",
                                           "name = 'lora'\nmax_length = 7",
                                           "name = 'repina-mlp'\nhead_pooling = 'mean'"};
    StudyParts all{.top = "seeds = [1, 2]",
                   .training = "epochs = 1\nlearning_rate = 3e-3",
                   .methods = "[storage]\nweights = 'none'\n"};
    std::ranges::for_each(methods, [&](const auto& method) { all.methods += "[[method]]\n" + method + '\n'; });
    run(all);
    for (std::size_t index = 0; index < methods.size(); ++index) {
        const auto name = fmt::format("fresh-{}", index);
        succeed(run_arguments(
            StudyParts{.top = "seeds = [2]", .training = all.training, .methods = "[[method]]\n" + methods[index]}
                .text(),
            name));
        const auto fresh = store::Workspace::open(bench / name);
        const auto alone = fresh.read_runs().front();
        EXPECT_TRUE(trace_of(workspace(), alone) == trace_of(fresh, alone)) << methods[index];
        EXPECT_EQ(workspace().read_run(alone.id).load_report, alone.load_report);
        EXPECT_THAT(read_file(workspace().run(alone.id).log_path()),
                    testing::Eq(read_file(fresh.run(alone.id).log_path())));
        EXPECT_FALSE(std::filesystem::exists(workspace().run(alone.id).checkpoint_path()));
    }
}

TEST_F(Workers, WiseFtTakesTheUpdatesOfAPlainRunAndEndsAsIfItHadTrained) {
    const std::string plain = "[[method]]\nname = 'std'\n";
    const std::string mixed = "[[method]]\nname = 'wise-ft'\npoints = 3\n";
    for (int number = 0; const auto* best : {"", "keep_best = true\ncheck_every = 3"}) {
        StudyParts parts{.task = "holdout_size = 16", .methods = plain};
        parts.training += std::string("\n") + best;
        const auto in = [&](const std::string& methods, const std::string& name) {
            parts.methods = methods;
            succeed(run_arguments(parts.text(), name));
            const auto own = store::Workspace::open(bench / name);
            const auto runs = own.read_runs();
            return std::pair(own,
                             *std::ranges::find(runs, methods == plain ? "std" : "wise-ft", &store::RunRecord::method));
        };
        const auto source = in(plain, fmt::format("shared-{}", ++number)).second;
        const auto [shared, taken] = in(plain + mixed, fmt::format("shared-{}", number));
        const auto [fresh, trained] = in(mixed, fmt::format("fresh-{}", number));
        EXPECT_EQ(taken.noted("updates_from"), source.id);
        EXPECT_EQ(trained.noted("updates_from"), "");
        EXPECT_TRUE(trace_of(shared, taken) == trace_of(fresh, trained));
        EXPECT_EQ(shared.run(taken.id).snapshot_steps(), fresh.run(taken.id).snapshot_steps());
        const auto outcome = [](const store::RunRecord& run) {
            auto record = nlohmann::json::parse(store::to_json_text(run));
            for (const auto* timed : {"provenance", "training_seconds", "files"}) {
                record.erase(timed);
            }
            return record;
        };
        EXPECT_EQ(nlohmann::json::diff(outcome(taken), outcome(trained)), nlohmann::json::array());
    }
}

TEST_F(Workers, WiseFtTrainsByItselfWhereThePlainRunDiffersOrIsDamaged) {
    const std::string plain = "[[method]]\nname = 'std'\n";
    run({.methods = plain});
    const auto source = workspace().run(run_of("std").id);
    std::set<std::string> seen = {run_of("std").id};
    const auto source_for = [&](const std::string& settings) {
        run({.methods = plain + "[[method]]\nname = 'wise-ft'\npoints = 2\n" + settings});
        const auto runs = workspace().read_runs();
        const auto added = std::ranges::find_if(runs, [&](const auto& own) { return seen.insert(own.id).second; });
        return added == runs.end() ? "no new run" : added->noted("updates_from");
    };
    EXPECT_EQ(source_for("learning_rate = 1e-3"), "");
    EXPECT_EQ(source_for("with = [{ name = 'repina-i' }]"), "");
    EXPECT_EQ(source_for("mix = 0.7"), run_of("std").id);
    auto weights = read_file(source.checkpoint_path());
    std::fill_n(weights.begin() + std::ssize(weights) / 2, 256, 'x');
    write_file(source.checkpoint_path(), weights);
    EXPECT_EQ(source_for("mix = 0.3"), "");
}

TEST_F(Workers, ACardThatCannotBeUsedIsNamedAtLaunch) {
    if (!nlohmann::json::parse(succeed({"doctor", "--json"}))["versions"]["LibTorch"].get<std::string>().ends_with(
            "(CPU build)")) {
        GTEST_SKIP() << "LibTorch for CUDA would try to use the mock driver";
    }
    const auto errors_of = [&](const std::string& training, const std::string& driver_error) {
        auto arguments =
            run_arguments(StudyParts{.training = "epochs = 1\n" + training}.text(), "ws" + driver_error + training);
        arguments.insert(arguments.begin(), {std::string("LD_LIBRARY_PATH=") + MOCK_DRIVER_FOLDER,
                                             "MOCK_DRIVER_ERROR=" + driver_error, EIGENSCOPE_PROGRAM});
        return call("/usr/bin/env", arguments).errors;
    };
    EXPECT_THAT(errors_of("", "0"), HasSubstr("The GPU stays unused, and the CPU trains. The driver finds Mock GPU"));
    EXPECT_THAT(errors_of("device = 'cpu'", "0"), testing::Not(HasSubstr("GPU")));
    EXPECT_THAT(errors_of("", "100"), testing::Not(HasSubstr("GPU")));
}

} // namespace
} // namespace eigenscope::test
