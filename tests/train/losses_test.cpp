#include "core/analysis/tasks/task_kind.hpp"
#include "core/train/batches.hpp"
#include "core/train/inference.hpp"
#include "tests/support/task_cases.hpp"
#include "tests/train/harness.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace eigenscope::train {
namespace {

TEST(Losses, DivergencesAreThoseOfPyTorchsDistributions) {
    for (const auto& expected : test::task_cases("scores.json")) {
        const Matrix first = test::rows_in(expected["logits"]);
        const Matrix second = test::rows_in(expected["other_logits"]);
        const auto width = static_cast<int>(first.columns);
        const MicroBatch batch{.loss = analysis::find_task_kind(expected["kind"].get<std::string>()).loss,
                               .batch_rows = static_cast<std::int64_t>(first.rows)};
        EXPECT_NEAR(batch.divergence(as_tensor(first, width), as_tensor(second, width)).item<double>(),
                    expected["divergence"], 1e-6);
    }
}

TEST(NewHead, StartsAtTheMeanLabel) {
    const auto bias_for = [](spec::Loss loss, const std::vector<float>& column) {
        auto setup = test::setup_of(test::training_case("std"), "cpu");
        setup.keep_head = false;
        setup.settings.standardise = false;
        setup.classes = 1;
        setup.loss = loss;
        setup.rows.resize(column.size());
        setup.labels.clear();
        setup.targets = Matrix(column.size(), 1);
        setup.targets.values = column;
        for (const auto& [name, values] : test::weights_of(Trainer(setup, {})).arrays) {
            if (name.ends_with("classifier.bias")) {
                return static_cast<double>(values.at(0));
            }
        }
        throw std::logic_error("the head has no bias");
    };
    EXPECT_NEAR(bias_for(spec::Loss::squared_error, {1, 2, 5, 4}), 3, 1e-6);
    EXPECT_NEAR(bias_for(spec::Loss::binary_cross_entropy, {1, 0, 0, 0}), std::log(1.5 / 3.5), 1e-6);
    EXPECT_NEAR(bias_for(spec::Loss::binary_cross_entropy, {0, 0, 0, 0}), std::log(0.5 / 4.5), 1e-6);
}

} // namespace
} // namespace eigenscope::train
