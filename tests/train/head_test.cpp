#include "core/train/head_retraining.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/train/harness.hpp"

#include <gmock/gmock.h>

namespace eigenscope::train {
namespace {

using namespace test;

class OnVectors : public DeviceTest {
protected:
    ReferenceCase reference = training_case(case_name());
};

// The reference trains a whole classifier whose body is frozen, which must give the same result.
TEST_P(OnVectors, ARetrainedHeadMatchesPyTorch) {
    const LoadedModel model(reference.model(), device(), "fp32");
    const ScratchFolder configuration_only;
    std::filesystem::copy(reference.model() / "config.json", configuration_only.path());
    const HeadTraining setup{.model_folder = configuration_only.path(),
                             .classes = reference["classes"],
                             .settings = settings_of(reference, device()),
                             .seed = reference["seed"],
                             .vectors = model.encode(reference.rows(), {}, {}).top().cls,
                             .labels = {.classes = reference["labels"]},
                             .bias_log_probabilities = bias_of(reference)};
    const std::vector<Matrix> queries = {model.encode(reference.rows("unseen_rows"), {}, {}).top().cls, {}};

    const auto logits = retrain_head(setup, queries, {});
    ASSERT_EQ(logits.size(), 2);
    EXPECT_TRUE(all_close(logits[0].values, reference.arrays("expected").at("logits"), 1e-4));
    EXPECT_TRUE(logits[1].empty());
    EXPECT_EQ(model.encode(reference.rows(), {}, {}).top().cls, setup.vectors);
}

TEST_P(OnVectors, AModelsOwnHeadGivesItsLogits) {
    const LoadedModel model(reference.model(), device(), "fp32");
    const auto encoding = model.encode(reference.rows(), {}, {});
    EXPECT_TRUE(all_close(model.head_logits(encoding.top().cls).values, encoding.logits.values, 1e-6));
    EXPECT_THAT(input_error_of([&] { model.head_logits(Matrix(2, 5)); }), testing::HasSubstr("16 dimensions, not 5"));
}

ON_EVERY_DEVICE(OnVectors, "retrain_bert", "retrain_deberta_poe", "retrain_bart_reweight");

TEST(TrainedProbe, MatchesPyTorch) {
    const auto reference = training_case("retrain_bert");
    const HeadTraining setup{
        .model_folder = reference.model(),
        .classes = reference["classes"],
        .settings = settings_of(reference, "cpu", {{"weight_decay", 0.0}}),
        .seed = reference["seed"],
        .vectors = LoadedModel(reference.model(), "cpu", "fp32").encode(reference.rows(), {}, {}).top().cls,
        .labels = {.classes = reference["labels"]}};
    EXPECT_TRUE(all_close(train_linear_head(setup, setup.vectors, {}).values,
                          reference.arrays("expected").at("probe_logits"), 1e-4));
}

} // namespace
} // namespace eigenscope::train
