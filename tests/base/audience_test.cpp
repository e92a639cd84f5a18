#include "core/base/audience.hpp"
#include "core/base/files.hpp"
#include "tests/support/fixtures.hpp"

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

namespace eigenscope {
namespace {

namespace fs = std::filesystem;

/// A process cannot unregister a source, so each case runs in a child process.
class Audience : public testing::Test {
protected:
    Audience() { fs::permissions(folder.path(), fs::perms(0755)); }

    static void in_child(const std::function<void()>& work) {
        EXPECT_EXIT(
            {
                ::umask(022);
                work();
                std::_Exit(0);
            },
            testing::ExitedWithCode(0), "");
    }

    fs::path source(const std::string& name, int mode) const {
        fs::permissions(folder.write(name, "text"), fs::perms(mode));
        return folder / name;
    }

    int mode_of(const std::string& name) const { return static_cast<int>(fs::status(folder / name).permissions()); }

    test::ScratchFolder folder;
};

TEST_F(Audience, ACopyHasTheReadersThatAllItsSourcesHave) {
    in_child([&] {
        for (const auto& [name, mode] : {std::pair("all", 0644), {"group", 0640}, {"owner", 0600}, {"again", 0644}}) {
            add_source(source(name, mode));
            write_file(folder / "copies" / name, "text");
        }
        write_public_file(folder / "copies/vocabulary", "words");
    });
    EXPECT_EQ(mode_of("copies/all"), 0644);
    EXPECT_EQ(mode_of("copies/group"), 0640);
    EXPECT_EQ(mode_of("copies/owner"), 0600);
    EXPECT_EQ(mode_of("copies/again"), 0600);
    EXPECT_EQ(mode_of("copies/vocabulary"), 0644);
}

TEST_F(Audience, AClosedFolderCountsUnlessTheCopyLiesInIt) {
    const auto file = source("home/data/rows", 0644);
    fs::permissions(folder / "home", fs::perms(0700));
    fs::create_symlink(file, folder / "link");
    EXPECT_FALSE(is_public(folder / "link"));
    in_child([&] {
        add_source(folder / "link");
        write_file(folder / "home/results/copy", "text");
        write_file(folder / "homely/copy", "text");
    });
    EXPECT_EQ(mode_of("home/results/copy"), 0644);
    EXPECT_EQ(mode_of("homely/copy"), 0600);
}

TEST_F(Audience, AnotherGroupGetsNothing) {
    if (::chown(source("rows", 0640).c_str(), -1, ::getegid() + 1) != 0) {
        GTEST_SKIP() << "only root can give a file to any group";
    }
    in_child([&] {
        add_source(folder / "rows");
        write_file(folder / "copy", "text");
    });
    EXPECT_EQ(mode_of("copy"), 0600);
}

TEST_F(Audience, AReplacedFileStaysPrivate) {
    in_child([&] { write_file(source("table", 0600), "new"); });
    EXPECT_EQ(mode_of("table"), 0600);
}

} // namespace
} // namespace eigenscope
