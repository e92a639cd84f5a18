#include "core/base/strings.hpp"
#include "tests/app/command_line.hpp"

#include <sys/stat.h>

namespace eigenscope::test {
namespace {

class Privacy : public CommandLine {
protected:
    using Path = std::filesystem::path;

    Privacy() : umask_(::umask(022)) { write_eval(2); }
    ~Privacy() override { ::umask(umask_); }

    /// Writes an evaluation file of 12 rows, in which one row in `news_every` is news.
    void write_eval(int news_every) const {
        std::string rows = "text\tlabel\tgenre\tannotator\n";
        for (int row = 0; row < 12; ++row) {
            rows += fmt::format("great dog {}\t{}\t{}\t{}@corp.example\n", row, row == 11 ? "bad" : "good",
                                row % news_every == 0 ? "news" : "fiction", row % 2 == 0 ? "alice" : "bob");
        }
        bench.write("eval.tsv", rows);
    }

    std::vector<Path> files_in(const std::string& name, const std::function<bool(const Path&)>& test) const {
        std::vector<Path> files;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(bench / name)) {
            if (entry.is_regular_file() && test(entry.path())) {
                files.push_back(entry.path());
            }
        }
        return files;
    }

    static bool is_shared(const Path& path) {
        return (static_cast<int>(std::filesystem::status(path).permissions()) & 077) != 0;
    }

    /// The general set comes with the program, so its rows are nobody's secret.
    bool is_general(const Path& file) const {
        const auto general = run_of("repina-i").configuration.task.retention.at(store::general_set);
        return file.filename() == general.eval.rows.file || file.filename() == general.eval.documents.file;
    }

    void export_all() const {
        succeed({"report", bench / "ws", "--out", bench / "out/report"});
        succeed({"splits", bench / "study.toml", "--out", bench / "out/rows"});
    }

    StudyParts parts{.task = "breakdown = 'genre'\n[task.splits.again]\npath = 'eval.tsv'",
                     .methods = "[[method]]\nname = 'repina-i'"};

private:
    mode_t umask_;
};

TEST_F(Privacy, ExportsNameOnlyTheColumnsAskedForAsTheyAreNow) {
    run(parts);
    write_eval(3);
    run(parts);
    export_all();
    EXPECT_EQ(workspace().run_ids().size(), 1U);
    const auto table = read_file(bench / "out/report/breakdown.csv");
    EXPECT_THAT(table, testing::HasSubstr("eval,genre: news,good,4,"));
    EXPECT_THAT(table, testing::HasSubstr("again,genre: news,good,4,"));
    EXPECT_THAT(read_file(bench / "out/rows/mood/eval.jsonl"), testing::HasSubstr(R"("genre":"news")"));
    EXPECT_THAT(files_in("out", [](const Path& file) { return read_file(file).find("alice@") != std::string::npos; }),
                testing::IsEmpty());
    EXPECT_THAT(files_in("out", std::not_fn(is_shared)), testing::IsEmpty()) << "anyone may read their sources";

    std::filesystem::permissions(bench / "eval.tsv", std::filesystem::perms(0600));
    run(parts);
    const auto finished = run_of("repina-i");
    EXPECT_FALSE(is_shared(workspace().run(finished.id).path()));
    EXPECT_THAT(files_in("ws/data", [&](const Path& file) { return is_shared(file) && !is_general(file); }),
                testing::IsEmpty());
}

TEST_F(Privacy, NothingMadeFromAPrivateFileIsShared) {
    store::Workspace::create(bench / "ws");
    std::filesystem::permissions(bench / "eval.tsv", std::filesystem::perms(0600));
    run(parts);
    export_all();
    const auto run = workspace().run(run_of("repina-i").id);
    succeed({"embed", bench / "eval.tsv", "--model", bench / "model", "--out", bench / "out/vectors.h5"});
    succeed({"project", bench / "out/vectors.h5", "--method", "pca", "--out", bench / "out/map.csv"});
    EXPECT_THAT(files_in("out", is_shared), testing::IsEmpty());
    const auto holds_rows = [&](const Path& file) {
        return file.extension() == ".h5" || (file.parent_path().filename() == "data" && !is_general(file));
    };
    EXPECT_THAT(files_in("ws", holds_rows),
                testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(testing::ResultOf(is_shared, false))));

    EXPECT_TRUE(is_shared(bench / "output"));
    succeed({"predict", bench / "eval.tsv", "--model", run.path()});
    EXPECT_FALSE(is_shared(bench / "output")) << "the file that standard output goes to";

    succeed(run_arguments(parts.text(), "new"));
    EXPECT_FALSE(is_shared(bench / "new"));
}

} // namespace
} // namespace eigenscope::test
