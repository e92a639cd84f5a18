#include "core/analysis/tasks/task_kind.hpp"
#include "core/train/batches.hpp"
#include "core/train/inference.hpp"
#include "tests/support/task_cases.hpp"

#include <gtest/gtest.h>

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

} // namespace
} // namespace eigenscope::train
