#include "core/train/inference.hpp"
#include "core/train/task.hpp"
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
        const Task& task = find_task(expected["kind"].get<std::string>());
        const MicroBatch batch{.batch_rows = static_cast<std::int64_t>(first.rows)};
        EXPECT_NEAR(task.divergence(batch, as_tensor(first, width), as_tensor(second, width)).item<double>(),
                    expected["divergence"], 1e-6);
    }
}

TEST(NewHead, StartsAtTheMeanLabel) {
    const auto bias_for = [](std::string_view kind, const std::vector<float>& column) {
        auto setup = test::setup_of(test::training_case("std"), "cpu");
        setup.keep_head = false;
        setup.settings.standardise = false;
        setup.classes = 1;
        setup.task = &find_task(kind);
        setup.texts.resize(column.size());
        setup.labels.classes.clear();
        setup.labels.values = Matrix(column.size(), 1);
        setup.labels.values.values = column;
        for (const auto& [name, values] : test::weights_of(Trainer(setup, {})).arrays) {
            if (name.ends_with("classifier.bias")) {
                return static_cast<double>(values.at(0));
            }
        }
        throw std::logic_error("the head has no bias");
    };
    EXPECT_NEAR(bias_for("regression", {1, 2, 5, 4}), 3, 1e-6);
    EXPECT_NEAR(bias_for("multi-label", {1, 0, 0, 0}), std::log(1.5 / 3.5), 1e-6);
    EXPECT_NEAR(bias_for("multi-label", {0, 0, 0, 0}), std::log(0.5 / 4.5), 1e-6);
}

} // namespace
} // namespace eigenscope::train
