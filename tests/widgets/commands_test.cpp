#include "core/analysis/projection/map_quality.hpp"
#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/base/strings.hpp"
#include "core/study/templates/single_run.hpp"
#include "tests/widgets/window_fixture.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

/// Row i is i + 1 times the i-th unit vector, so the Gram eigenvalues are the squares.
std::string write_diagonal_set(const ScratchFolder& folder, std::size_t rows) {
    Matrix vectors(rows, 12);
    for (std::size_t row = 0; row < rows; ++row) {
        vectors.row(row)[row] = row + 1;
    }
    store::write_embedding_set(folder / "set.h5",
                               {.cls = vectors, .label = std::vector(rows, 0), .label_names = {"a"}});
    return folder / "set.h5";
}

TEST(Commands, AnalyzePrintsTheContractsFields) {
    const ScratchFolder folder;
    const Output output = output_of(EIGENSCOPE_PROGRAM, {"analyze", write_diagonal_set(folder, 5), "--json"});
    ASSERT_EQ(output.status, 0) << output.error;
    const QJsonDocument json = QJsonDocument::fromJson(QByteArray::fromStdString(output.out));
    EXPECT_EQ(json["n"], 5);
    EXPECT_EQ(json["d"], 12);
    EXPECT_NEAR(json["eigenvalues"][1].toDouble(), 16, 1e-12);
    EXPECT_NEAR(json["gm"]["5"].toDouble(), std::pow(120, 2.0 / 5), 1e-12);
    EXPECT_TRUE(json["hm"]["10"].isNull());
    EXPECT_THAT(output.error, HasSubstr("caps the rank"));
}

TEST(Commands, ProjectWritesOnePointARow) {
    const ScratchFolder folder;
    const std::string set = write_diagonal_set(folder, 12);
    ASSERT_EQ(output_of(EIGENSCOPE_PROGRAM, {"project", set, "--out", folder / "map.csv"}).status, 0);
    const std::vector<std::string> lines = split(trimmed(read_file(folder / "map.csv")), '\n');
    EXPECT_EQ(lines.size(), 13U);
    EXPECT_EQ(lines[0], "x,y");
    const Output refused =
        output_of(EIGENSCOPE_PROGRAM, {"project", set, "--pooling", "mean", "--out", folder / "b.csv"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.error, HasSubstr("no 'mean' vectors"));
}

TEST(Commands, ALayerComputedFromTheWeightsIsTheOneThatWouldHaveBeenStored) {
    const Workbench bench;
    const auto plotted = [&](const std::string& name, const std::string& storage) {
        const auto study = bench.write(name + ".toml", StudyParts().text() + storage);
        EXPECT_EQ(output_of(EIGENSCOPE_PROGRAM, {"run", study, "--workspace", bench / name}).status, 0);
        write_file(bench / name / "figures/layer.json",
                   fmt::format(R"({{"scope": {{"study": "test"}}, "panels": [)"
                               R"({{"kind": "map", "quantity": "pca", "run": "{}", "layer": 1}}]}})",
                               store::Workspace::open(bench / name).run_ids().at(0)));
        const Output report = output_of(EIGENSCOPE_PROGRAM, {"report", bench / name, "--out", bench / name / "report"});
        EXPECT_EQ(report.status, 0) << report.error;
        return read_file(bench / name / "report/saved/layer-plotted.csv");
    };
    // A map's axes are flipped to agree with the snapshot before it, so both runs have only the first and the last.
    const std::string storage = "[storage]\nsnapshots = 1\n";
    EXPECT_EQ(plotted("computed", storage), plotted("stored", storage + "layers = [1]\n"));
    EXPECT_TRUE(std::filesystem::exists(bench / "computed/cache/layers"));
    EXPECT_FALSE(std::filesystem::exists(bench / "stored/cache/layers"));
}

TEST(Commands, ProcessorsWithoutAvx2GiveTheSameMeasuresAndAsGoodAMap) {
    const ScratchFolder folder;
    store::EmbeddingSet set{.cls = Matrix(300, 21), .label = std::vector(300, -1)};
    std::ranges::generate(set.cls.values, [random = Random(1)]() mutable { return random.normal(); });
    store::write_embedding_set(folder / "set.h5", set);
    const auto measured = [&] {
        EXPECT_EQ(output_of(EIGENSCOPE_PROGRAM, {"project", folder / "set.h5", "--out", folder / "map.csv"}).status, 0);
        analysis::Map map;
        for (const QString& line : widgets::qt(read_file(folder / "map.csv")).trimmed().split('\n').mid(1)) {
            map.push_back({line.section(',', 0, 0).toFloat(), line.section(',', 1).toFloat()});
        }
        return std::pair(output_of(EIGENSCOPE_PROGRAM, {"analyze", folder / "set.h5"}).out,
                         analysis::trustworthiness(set.cls, map).value);
    };
    const auto usual = measured();
    qputenv("EIGENSCOPE_NO_AVX2", "1");
    const auto portable = measured();
    qunsetenv("EIGENSCOPE_NO_AVX2");
    EXPECT_THAT(usual.first, HasSubstr("RankMe"));
    EXPECT_EQ(portable.first, usual.first);
    EXPECT_NEAR(portable.second, usual.second, 0.01);
}

TEST(Commands, ADuplicateOfOneRunIsThatVeryRun) {
    const Workbench bench;
    const StudyParts parts{.top = "seeds = [1, 2]",
                           .task = "train_size = [16, 24]\nholdout_size = 0\nlabel_noise = 0.1",
                           .training = "epochs = 1\nlearning_rate = [1e-3, 3e-3]",
                           .methods = "[[method]]\nname = 'repina-i'\nlambda = 1"};
    const auto run = [&](const std::string& text) {
        const Output output =
            output_of(EIGENSCOPE_PROGRAM, {"run", bench.write("study.toml", text), "--workspace", bench / "runs"});
        EXPECT_EQ(output.status, 0) << output.error;
    };
    run(parts.text());
    const store::Workspace workspace = store::Workspace::open(bench / "runs");
    const store::StudyRecord study = *workspace.read_study("test");
    ASSERT_EQ(study.runs.size(), 8U);
    for (const store::StudyRun& own : {study.runs.front(), study.runs.back()}) {
        run(study::study_of_run(study, workspace.read_run(own.id)));
        EXPECT_THAT(workspace.read_study("test-copy")->runs,
                    testing::ElementsAre(testing::Field(&store::StudyRun::id, own.id)));
    }
    EXPECT_EQ(workspace.read_study("test")->runs.size(), 8U);
}

TEST(Commands, TheWindowSaysWhatItLacks) {
    const Output without_display = output_of(EIGENSCOPE_PROGRAM, {});
    EXPECT_EQ(without_display.status, 2);
    EXPECT_THAT(without_display.error, HasSubstr("no display"));
    const Output misspelt = output_of(EIGENSCOPE_PROGRAM, {"reprot"});
    EXPECT_EQ(misspelt.status, 2);
    EXPECT_THAT(misspelt.error, HasSubstr("reprot does not exist"));
}

} // namespace
} // namespace eigenscope::test
