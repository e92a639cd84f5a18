#include "core/base/files.hpp"
#include "core/results/report_folder.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

namespace eigenscope::results {
namespace {

namespace fs = std::filesystem;

TEST(ReportFolders, LoseOnlyTheStaleFilesThatAReportWroteAndNobodyEdited) {
    const test::ScratchFolder folder;
    ReportFolder first(folder.path());
    for (const char* name : {"a/kept.csv", "a/saved/stale.csv", "a/edited.csv"}) {
        first.write("a", name, "1");
    }
    first.write("b", "b/other.csv", "1");
    first.remove_stale({});
    folder.write("a/edited.csv", "mine");
    folder.write("a/notes.txt", "mine");

    ReportFolder second(folder.path());
    second.write("a", "a/kept.csv", "2");
    EXPECT_EQ(second.remove_stale({"b"}), 1U);
    EXPECT_FALSE(fs::exists(folder / "a/saved"));
    for (const char* name : {"a/kept.csv", "a/edited.csv", "a/notes.txt", "b/other.csv"}) {
        EXPECT_TRUE(fs::exists(folder / name)) << name;
    }
    ReportFolder third(folder.path());
    third.write("a", "a/kept.csv", "2");
    EXPECT_EQ(third.remove_stale({}), 1U) << "the study b is gone";
}

TEST(ReportFolders, NeverRemoveAFileOutsideThemselves) {
    const test::ScratchFolder folder;
    ReportFolder first(folder / "out");
    first.write("a", "inside.csv", "1");
    first.write("a", "../outside.csv", "1");
    first.remove_stale({});
    EXPECT_EQ(ReportFolder(folder / "out").remove_stale({}), 1U);
    EXPECT_TRUE(fs::exists(folder / "outside.csv"));
}

} // namespace
} // namespace eigenscope::results
