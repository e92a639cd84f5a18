// What run.json holds of a run's origin and of its evaluations.

#include "core/base/files.hpp"
#include "core/evaluation/evaluation.hpp"
#include "core/store/evaluated_rows.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace eigenscope::store {
namespace {

class RunRecords : public testing::Test {
protected:
    RunRecord read_with(const nlohmann::json& fields, int version = format_version) const {
        nlohmann::json record = {{"format_version", version}, {"id", "a"}, {"method", "std"}};
        record.update(fields);
        write_file(workspace.run("a").record_path(), record.dump());
        return workspace.run("a").read();
    }

    test::ScratchFolder folder;
    Workspace workspace = Workspace::create(folder.path());
};

TEST_F(RunRecords, EvaluationsKeepTheKeysThatTheManualDocuments) {
    const auto documented = nlohmann::json::parse(R"({
        "scores_from_mean": {"eval": {"accuracy": 0.5, "mcc": null}},
        "cls_mean_cosine": {"eval": 0.25},
        "clusters": {"hans": {"clusters": 3, "least_distance": 0.125, "conflicts": 0}},
        "retrained_heads": {"poe": {"hans": {"accuracy": 0.75}}},
        "probes": {"topic": {"tuned": {"accuracy": 0.6}, "pretrained": {"accuracy": 0.7}}},
        "trained_probes": {"topic": {"tuned": {"accuracy": 0.4}, "pretrained": {"accuracy": 0.3}}},
        "interpolation": {"eval": [{"mix": 0.0, "scores": {"accuracy": 0.1}, "rankme": 30.0},
                                   {"mix": 1e-5, "scores": {"accuracy": 0.2}, "rankme": 20.0},
                                   {"mix": 0.3333333333333333, "scores": {"accuracy": 0.9}, "rankme": 10.0}]}})");
    const RunRecord run = read_with(documented);
    EXPECT_EQ(run.evaluated.size(), 17U);
    EXPECT_EQ(run.evaluated.at({"retrained_heads", "poe", "hans", last_step, "accuracy"}), 0.75);
    EXPECT_EQ(run.evaluated.at({"transfer", "trained", "topic", 0, "accuracy"}), 0.3);
    const auto written = nlohmann::json::parse(to_json_text(run));
    for (const auto& [key, expected] : documented.items()) {
        EXPECT_EQ(written.at(key).dump(), expected.dump());
    }
    EXPECT_TRUE(written.at("evaluations").empty());
}

TEST_F(RunRecords, ANewEvaluationIsStoredWithItsRowsByItsDeclarationAlone) {
    const evaluation::Evaluation declared{
        .name = "agreement", .before_training = true, .compute = [](const evaluation::Inputs& inputs) {
            const int predicted = inputs.step == 0 ? 0 : 1;
            return std::vector<evaluation::Result>{{"eval", {{"accuracy", predicted}}, "", {{1}, {predicted}}}};
        }};
    RunRecord run = read_with(nlohmann::json::object());
    for (const int step : {0, last_step}) {
        evaluation::evaluate(run, {workspace, run, step, {}, nullptr, {}}, {&declared, 1});
    }
    workspace.run("a").write(run);
    const ValueKey before{"agreement", "", "eval", 0, "accuracy"};
    const ValueKey after{"agreement", "", "eval", last_step, "accuracy"};
    EXPECT_EQ(workspace.run("a").read().evaluated, (EvaluatedValues{{before, 0}, {after, 1}}));
    EXPECT_THAT(read_evaluated_rows(workspace.run("a"), before).prediction, testing::ElementsAre(0));
    EXPECT_THAT(read_evaluated_rows(workspace.run("a"), after).prediction, testing::ElementsAre(1));
    EXPECT_TRUE(workspace.run("a").list_files().contains("agreement-tuned.h5"));
}

TEST_F(RunRecords, TheOriginOfFormatOneIsReadFromItsProvenance) {
    using Kind = RunOrigin::Kind;
    const nlohmann::json provenance = {{"recorded_by", "Trainer"},
                                       {"attempt", "2"},
                                       {"first_attempt", "abc"},
                                       {"output_dir", "out"},
                                       {"probed_rows", "train"}};
    const RunRecord recorded = read_with({{"provenance", provenance}, {"notes", {"Step 3 was kept as the best."}}}, 1);
    workspace.run("a").write(recorded);
    EXPECT_THAT(workspace.run("a").read().origin, testing::FieldsAre(Kind::recorded, RunOrigin::ChosenOn::unknown_rows,
                                                                     2, "abc", "out", true, "", false));
    EXPECT_THAT(recorded.provenance, testing::ElementsAre(testing::Key("recorded_by")));

    const nlohmann::json file = {{"file", "x.npy"}, {"compared_with", "set1"}, {"cls_only", "yes"}};
    EXPECT_THAT(read_with({{"method", "embeddings"}, {"provenance", file}}, 1).origin,
                testing::FieldsAre(Kind::opened, RunOrigin::ChosenOn::nothing, 0, "", "", false, "set1", true));
    EXPECT_EQ(read_with({{"configuration", {{"imported", {{"folder", "out"}}}}}}, 1).origin.kind, Kind::imported);
    EXPECT_EQ(read_with(nlohmann::json::object(), 1).origin.kind, Kind::trained);
}

} // namespace
} // namespace eigenscope::store
