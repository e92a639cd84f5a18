#include "core/base/files.hpp"
#include "core/store/outputs.hpp"
#include "core/store/workspace.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

namespace eigenscope::store {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

/// Writes the files. The first letter of each file's name is the name of its study.
OutputFolder::Outcome write_outputs(const fs::path& folder, const std::vector<std::string>& names,
                                    const std::string& content, const std::string& other_study = {},
                                    const Inputs& inputs = {}) {
    OutputFolder out(folder, "report", inputs);
    for (const auto& name : names) {
        out.add(name.substr(0, 1), name, content);
    }
    return out.write([&](const std::string& study) { return study == other_study; });
}

TEST(OutputFolders, LoseOnlyTheStaleFilesThatWeWroteAndNobodyEdited) {
    const test::ScratchFolder folder;
    write_outputs(folder.path(), {"a/kept.csv", "a/saved/stale.csv", "a/edited.csv", "a/read.csv", "b/other.csv"}, "1");
    folder.write("a/edited.csv", "mine");
    folder.write("a/notes.txt", "mine");

    EXPECT_EQ(write_outputs(folder.path(), {"a/kept.csv"}, "2", "b", {folder / "a/read.csv"}).removed, 1U);
    EXPECT_FALSE(fs::exists(folder / "a/saved"));
    for (const char* name : {"a/kept.csv", "a/edited.csv", "a/read.csv", "a/notes.txt", "b/other.csv"}) {
        EXPECT_TRUE(fs::exists(folder / name)) << name;
    }
    EXPECT_EQ(write_outputs(folder.path(), {"a/kept.csv"}, "2").removed, 1U) << "the study b is gone";
}

TEST(OutputFolders, NeverRemoveAFileOutsideThemselves) {
    const test::ScratchFolder folder;
    write_outputs(folder / "out", {"inside.csv", "../outside.csv"}, "1");
    EXPECT_EQ(write_outputs(folder / "out", {}, "").removed, 1U);
    EXPECT_TRUE(fs::exists(folder / "outside.csv"));
}

TEST(OutputFolders, ReplaceOnlyTheirOwnUneditedFiles) {
    const test::ScratchFolder folder;
    const std::vector<std::string> names = {"edited", "equal", "foreign", "own"};
    folder.write("foreign", "mine");
    folder.write("equal", "1");
    EXPECT_THAT(write_outputs(folder.path(), names, "1").kept, ElementsAre("foreign"));
    folder.write("edited", "1, with my note");
    for (const auto* content : {"2", "3"}) {
        EXPECT_THAT(write_outputs(folder.path(), names, content).kept, ElementsAre("edited", "foreign"));
        EXPECT_EQ(read_file(folder / "own"), content);
        EXPECT_EQ(read_file(folder / "equal"), content);
    }
    EXPECT_EQ(read_file(folder / "foreign"), "mine");
    EXPECT_EQ(read_file(folder / "edited"), "1, with my note");
}

TEST(OutputGuard, KnowsAnInputUnderAnyName) {
    const test::ScratchFolder folder;
    const auto rows = folder.write("data/rows.csv", "1");
    fs::create_symlink(rows, folder / "link.csv");
    fs::create_hard_link(rows, folder / "twin.csv");
    fs::create_directory_symlink(folder / "data", folder / "alias");
    for (const auto* name : {"data/../data/rows.csv", "link.csv", "twin.csv", "alias/rows.csv"}) {
        EXPECT_THAT(test::input_error_of([&] { guard_output(folder / name, {rows}); }), HasSubstr("is read to make"));
    }
    const auto archive = folder.write("data.zip", "1");
    EXPECT_THAT(test::input_error_of([&] { guard_output(archive, {archive / "train.csv"}); }), HasSubstr("is read"));
    EXPECT_THAT(test::input_error_of([&] { guard_output(rows, {folder / "alias"}); }), HasSubstr("lies in"));
    EXPECT_NO_THROW(guard_output(folder / "data/new.csv", {folder / "data"}));
    EXPECT_NO_THROW(guard_output(folder.write("data/earlier.csv", "1"), {rows, ""}));
}

TEST(OutputGuard, KeepsWhatAWorkspaceStores) {
    const test::ScratchFolder folder;
    Workspace::create(folder / "ws");
    for (const auto& file : {folder.write("ws/runs/a/snapshots/0.h5", "1"), folder / "ws/workspace.json"}) {
        EXPECT_THAT(test::input_error_of([&] { guard_output(file, {}); }), HasSubstr("belongs to the workspace"));
    }
    EXPECT_NO_THROW(guard_output(folder.write("ws/report/index.html", "1"), {}));
    EXPECT_NO_THROW(guard_output(folder.write("runs/map.csv", "1"), {}));
}

} // namespace
} // namespace eigenscope::store
