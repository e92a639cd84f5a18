#include "core/base/strings.hpp"
#include "tests/app/command_line.hpp"

// A study that was edited or damaged after it ran.
namespace eigenscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Edits : public CommandLine {
protected:
    static StudyParts storing(const std::string& storage, const std::string& seeds = "seeds = [1, 2]") {
        return {.top = seeds, .methods = "[[method]]\nname = 'std'\n[storage]\n" + storage};
    }

    CommandResult report(const std::string& name = "ws") const {
        return eigenscope({"report", bench / name, "--out", bench / (name + "-report")});
    }

    std::string reported(const std::string& file, const std::string& name = "ws") const {
        return read_file(bench / (name + "-report") / file);
    }

    /// Compares cell by cell, since a row's vector depends a little on the batch that it was encoded in.
    static void expect_same_csv(const std::string& actual, const std::string& expected) {
        const auto cells = split(join(split(actual, '\n'), ","), ',');
        const auto wanted = split(join(split(expected, '\n'), ","), ',');
        ASSERT_EQ(cells.size(), wanted.size()) << actual << expected;
        for (std::size_t cell = 0; cell < cells.size(); ++cell) {
            if (const auto number = parse_number(wanted[cell]); number && cells[cell] != wanted[cell]) {
                EXPECT_NEAR(parse_number(cells[cell]).value(), *number, 1e-3 * std::max(1e-2, std::abs(*number)));
            } else {
                EXPECT_EQ(cells[cell], wanted[cell]);
            }
        }
    }

    /// Runs `first` and then `second` in one workspace, and `second` alone in "fresh", and reports on both.
    CommandResult edit(const StudyParts& first, const StudyParts& second) const {
        run(first);
        auto answer = eigenscope(run_arguments(second.text()));
        succeed(run_arguments(second.text(), "fresh"));
        EXPECT_EQ(report().status, 0);
        EXPECT_EQ(report("fresh").status, 0);
        return answer;
    }
};

TEST_F(Edits, MoreProbeRowsReadAsAFreshStudyAtTheEndsAndApartBetween) {
    const auto answer = edit(storing("probe_rows = 22", "seeds = [1]"), storing("probe_rows = 36"));
    EXPECT_THAT(answer.errors, HasSubstr("1 finished run is measured on 22 probe rows"));
    for (const char* file : {"comparison.csv", "diversity-by-task.csv", "spectrum-plotted.csv"}) {
        expect_same_csv(reported(file), reported(file, "fresh"));
    }
    EXPECT_THAT(reported("diversity-over-steps-plotted.csv"), HasSubstr("STD++, n = 22"));

    auto redo = run_arguments(storing("probe_rows = 36").text());
    redo.emplace_back("--redo");
    succeed(redo);
    report();
    EXPECT_EQ(reported("diversity-over-steps-plotted.csv"), reported("diversity-over-steps-plotted.csv", "fresh"));
}

TEST_F(Edits, FewerProbeRowsReadAsAFreshStudyAtEveryStep) {
    edit(storing("probe_rows = 36", "seeds = [1]"), storing("probe_rows = 22"));
    for (const char* file : {"comparison.csv", "diversity-over-steps-plotted.csv", "training-plotted.csv"}) {
        expect_same_csv(reported(file), reported(file, "fresh"));
    }
}

TEST_F(Edits, ARunWithoutVectorsIsLeftOutOfTheMeanAndNamed) {
    edit(storing("probe_rows = 22\nvectors = false", "seeds = [1]"), storing("probe_rows = 36\nvectors = false"));
    EXPECT_THAT(reported("comparison.md"), HasSubstr("leaves out 1 run measured on other probe rows"));
    EXPECT_THAT(reported("spectrum-plotted.csv"), HasSubstr("STD++, n = 22"));
}

TEST_F(Edits, ANewMetricHoldsEverywhere) {
    const StudyParts mcc{.task = "metric = 'mcc'"};
    edit({.task = "metric = 'accuracy'"}, mcc);
    for (const char* file : {"comparison.csv", "scores.csv", "training-plotted.csv"}) {
        EXPECT_EQ(reported(file), reported(file, "fresh")) << file;
    }
    EXPECT_EQ(succeed({"runs", bench / "ws"}), succeed({"runs", bench / "fresh"}));
    EXPECT_EQ(listed_runs().at(0)["configuration"]["task"]["metric"], "mcc");
}

TEST_F(Edits, RaisedSnapshotsAreNotedAndCanBeHad) {
    run(storing("snapshots = 1", "seeds = [1]"));
    auto raised = run_arguments(storing("snapshots = 4", "seeds = [1]").text());
    EXPECT_THAT(eigenscope(raised).errors, HasSubstr("kept with 1 snapshot, where the study now asks for 4"));
    raised.emplace_back("--redo");
    succeed(raised);
    EXPECT_THAT(workspace().run(run_of("std").id).snapshot_steps(), testing::ElementsAre(0, 5, 10, 15, 20));
}

TEST_F(Edits, AReportRemovesItsOwnStaleTables) {
    run({.methods = "[[method]]\nname = 'std'\n[[method]]\nname = 'wc'"});
    report();
    ASSERT_TRUE(std::filesystem::exists(bench / "ws-report/differences.csv"));
    bench.write("ws-report/mine.csv", "1");
    run({});
    report();
    EXPECT_FALSE(std::filesystem::exists(bench / "ws-report/differences.csv"));
    EXPECT_EQ(reported("mine.csv"), "1");
}

/// With true, the run lacks its list of files, as those of release 0.1.0 do.
class SilentDamage : public Edits, public testing::WithParamInterface<bool> {};

TEST_P(SilentDamage, IsNamedAndMendedByRedo) {
    run({});
    auto record = run_of("std");
    const auto folder = workspace().run(record.id);
    if (GetParam()) {
        record.files.clear();
        folder.write(record);
    }
    EXPECT_THAT(listed_runs().at(0)["damage"], testing::IsEmpty());
    std::filesystem::remove(folder.snapshot_path(10));
    EXPECT_THAT(succeed({"runs", bench / "ws"}), HasSubstr("damaged: snapshots/10.h5 is missing"));
    std::filesystem::resize_file(folder.events_path(), std::filesystem::file_size(folder.events_path()) / 2);

    const auto answer = report();
    EXPECT_EQ(answer.status, 2);
    EXPECT_THAT(answer.errors, HasSubstr(record.id + " is damaged: events.jsonl"));
    EXPECT_THAT(reported("comparison.csv"), HasSubstr("STD++"));
    EXPECT_EQ(eigenscope({"values", bench / "ws"}).status, 2);

    auto again = run_arguments(StudyParts().text());
    EXPECT_THAT(eigenscope(again).errors, HasSubstr("`eigenscope run --redo` trains such runs again"));
    again.emplace_back("--redo");
    succeed(again);
    EXPECT_THAT(succeed({"runs", bench / "ws"}), Not(HasSubstr("damaged")));
    EXPECT_EQ(run_of("std").score("eval", "mcc"), record.score("eval", "mcc"));
    EXPECT_EQ(report().status, 0);
}

INSTANTIATE_TEST_SUITE_P(, SilentDamage, testing::Bool());

} // namespace
} // namespace eigenscope::test
