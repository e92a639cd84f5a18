// Tests of damage to a few bytes, which leaves a file's size and structure unchanged.

#include "core/store/checkpoint.hpp"
#include "core/store/snapshot.hpp"
#include "tests/faults/faults.hpp"

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class Checksums : public Faults {
protected:
    /// Finds these values in the file, and flips one bit of the first.
    static void flip_bit(const std::filesystem::path& file, const std::vector<float>& values) {
        auto bytes = read_file(file);
        bytes.at(bytes.find(reinterpret_cast<const char*>(values.data()), 0, 8 * sizeof(float)) + 2) ^= 8;
        write_file(file, bytes);
    }

    std::filesystem::path cached(const std::string& kind) const {
        return *std::filesystem::directory_iterator(bench / "ws/cache" / kind);
    }

    Arguments vectors(int step) const {
        return {"vectors", bench / "ws", run_of("std").id, "--step", std::to_string(step), "--layer", "1"};
    }
};

TEST_F(Checksums, DamagedTargetsAndPretrainedVectorsAreComputedAgain) {
    const auto parts = study_of();
    interrupt(parts);
    const auto targets = store::CheckpointReader(cached("targets")).matrix("values");
    flip_bit(cached("targets"), targets.values);
    flip_bit(cached("pretrained"),
             store::read_snapshot(cached("pretrained"), "rows", store::SnapshotParts::all).set.cls.values);
    expect_recovery(parts);
}

TEST_F(Checksums, DamagedWeightsAndSnapshotsAreRefused) {
    run({});
    const auto folder = workspace().run(run_of("std").id);
    const auto weights = store::CheckpointReader(folder.checkpoint_path()).matrix("weights/classifier.weight");
    flip_bit(folder.checkpoint_path(), weights.values);
    EXPECT_THAT(eigenscope({"predict", bench / "eval.tsv", "--model", folder.path()}).errors,
                HasSubstr("checkpoint.h5 is damaged"));

    flip_bit(folder.snapshot_path(0), store::read_embedding_set(folder.snapshot_path(0)).cls.values);
    EXPECT_THAT(eigenscope({"analyze", folder.snapshot_path(0)}).errors, HasSubstr("0.h5 is damaged"));
}

TEST_F(Checksums, DamagedLayersAreComputedAgain) {
    run({});
    const auto sound = succeed(vectors(run_of("std").total_steps));
    flip_bit(cached("layers"),
             store::read_snapshot(cached("layers"), "eval", store::SnapshotParts::all).layers.at(1).cls.values);
    EXPECT_TRUE(succeed(vectors(run_of("std").total_steps)) == sound);
}

TEST_F(Checksums, StepZeroIsNotComputedFromAModelThatHasChangedAtAll) {
    run({});
    auto weights = read_file(bench / "model/model.safetensors");
    weights.at(weights.size() - 4) ^= 1;
    bench.write("model/model.safetensors", weights);
    const auto answer = eigenscope(vectors(0));
    EXPECT_EQ(answer.status, 2);
    EXPECT_THAT(answer.errors, HasSubstr("has changed since the run was planned"));
}

TEST_F(Checksums, TheWorkspacesCopiesAreCheckedWhenTheyAreUsedLater) {
    run({});
    const auto record = run_of("std");
    const auto change = [](const std::filesystem::path& file) {
        auto text = read_file(file);
        write_file(file, text.replace(text.find("great"), 5, "grand"));
    };
    change(workspace().model_folder(record.configuration.model) / "vocab.txt");
    EXPECT_THAT(eigenscope({"predict", bench / "eval.tsv", "--model", workspace().run(record.id).path()}).errors,
                HasSubstr("vocab.txt has changed"));
    const auto& rows = record.configuration.task.splits.at("eval").rows;
    change(workspace().rows_path(rows));
    EXPECT_THAT(input_error_of([&] { workspace().read_rows(rows); }), HasSubstr("has changed"));
}

} // namespace
} // namespace eigenscope::test
