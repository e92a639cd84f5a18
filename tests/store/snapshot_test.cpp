#include "core/base/files.hpp"
#include "core/store/checkpoint.hpp"
#include "core/store/snapshot.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace eigenscope::store {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Matrix counting_matrix(std::size_t rows, std::size_t columns, float first) {
    Matrix matrix(rows, columns);
    std::iota(matrix.values.begin(), matrix.values.end(), first);
    return matrix;
}

SplitSnapshot example_split() {
    return {.set = {.cls = counting_matrix(3, 2, 0),
                    .mean = counting_matrix(3, 2, 10),
                    .label = {1, -1, 0},
                    .label_names = {"nein", "да"},
                    .row = {4, 7, 9}},
            .index = {0, 1, 2},
            .probe = {0, 2},
            .cls_spectra = {{{2, 1}, {1, 0}, 3, 1}, {{4, 3}, {2, 0}, 5, 0.5}},
            .layers = {{0, {counting_matrix(2, 2, 20), counting_matrix(2, 2, 30)}}}};
}

TEST(Snapshots, ReadBackAsWritten) {
    const test::ScratchFolder folder;
    const auto written = example_split();
    write_snapshot(folder / "5.h5", 5, {{"eval", written}, {"hans", written}});
    EXPECT_THAT(snapshot_splits(folder / "5.h5"), ElementsAre("eval", "hans"));

    const auto read = read_snapshot(folder / "5.h5", "hans", SnapshotParts::all);
    EXPECT_EQ(read.set.mean, written.set.mean);
    EXPECT_EQ(read.set.label, written.set.label);
    EXPECT_EQ(read.set.label_names, written.set.label_names);
    EXPECT_EQ(read.set.row, written.set.row);
    EXPECT_EQ(read.probe, written.probe);
    EXPECT_THAT(read.cls_spectra.at(1).gram, ElementsAre(4, 3));
    EXPECT_EQ(read.cls_spectra.at(1).cka, 0.5);
    EXPECT_EQ(read.layers.at(0).mean, written.layers.at(0).mean);
    EXPECT_TRUE(read_snapshot(folder / "5.h5", "eval", SnapshotParts::without_vectors).set.cls.empty());
    EXPECT_EQ(read_embedding_set(folder / "5.h5").cls, written.set.cls);
}

TEST(Snapshots, VectorsAndLabelsAloneAreASet) {
    const test::ScratchFolder folder;
    write_embedding_set(folder / "x.h5", {.cls = counting_matrix(2, 2, 0), .label = {2, 0}});
    const auto set = read_embedding_set(folder / "x.h5");
    EXPECT_THAT(set.label_names, ElementsAre("0", "1", "2"));
    EXPECT_THAT(set.row, ElementsAre(0, 1));
}

TEST(Snapshots, ABadFileIsNamedWithItsFault) {
    const test::ScratchFolder folder;
    const auto error_of = [&](const char* name) {
        return test::input_error_of([&] { read_embedding_set(folder / name); });
    };
    EXPECT_THAT(error_of("none.h5"), HasSubstr("No such file"));
    write_embedding_set(folder / "uneven.h5", {.cls = counting_matrix(2, 2, 0), .label = {0, 1, 0}});
    EXPECT_THAT(error_of("uneven.h5"), HasSubstr("'cls' has 2 rows, but the set has 3"));
    folder.write("cut.h5", read_file(folder / "uneven.h5").substr(0, 900));
    EXPECT_THAT(error_of("cut.h5"), HasSubstr("cut.h5 is damaged"));
    write_checkpoint(folder / "other.h5", {}, [](spec::TensorSink&) {});
    EXPECT_THAT(error_of("other.h5"), HasSubstr("needs the n × d dataset 'cls'"));
}

TEST(Checkpoints, ReadBackAsWritten) {
    const test::ScratchFolder folder;
    const auto weights = counting_matrix(2, 3, 0.5F);
    write_checkpoint(folder / "c.h5", {7, 1234, 5},
                     [&](spec::TensorSink& file) { file.write("weights/a.b", {2, 3}, weights.values); });

    const CheckpointReader file(folder / "c.h5");
    EXPECT_EQ(file.mark().step, 7);
    EXPECT_EQ(file.mark().event_bytes, 1234U);
    EXPECT_THAT(file.names(), ElementsAre("weights/a.b"));
    EXPECT_THAT(file.shape("weights/a.b"), ElementsAre(2, 3));
    std::vector<float> values(6);
    file.read("weights/a.b", values);
    EXPECT_EQ(values, weights.values);
    EXPECT_THAT(test::input_error_of([&] { file.read("weights/a.b", std::span(values).first(5)); }),
                HasSubstr("another size"));
}

} // namespace
} // namespace eigenscope::store
