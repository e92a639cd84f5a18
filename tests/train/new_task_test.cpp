// A kind of task that the product does not have, trained through the same interface as those that it has.
#include "core/base/error.hpp"
#include "core/spec/methods.hpp"
#include "core/train/task.hpp"
#include "tests/train/harness.hpp"
#include "tests/train/recorded_graph.hpp"

#include <ATen/ops/cosine_similarity.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

namespace eigenscope::train {
namespace {

constexpr double cosent_scale = 20;

/// Scored pairs of texts, trained with CoSENT on the cosines of their [MEAN] vectors. It needs no head, its loss
/// couples the rows of a batch, and no batch holds a first text twice.
class ScoredPairs final : public Task {
public:
    void check(const TrainingData& data) const override { ASSERT_EQ(data.labels.size(), data.rows); }
    bool needs_whole_batch() const override { return true; }

    void arrange(std::span<std::int64_t> order, const TrainingData& data) const override {
        for (auto next = order.begin(); next != order.end(); ++next) {
            const auto batch_start = next - (next - order.begin()) % data.settings.batch_size;
            const auto is_new = [&](std::int64_t row) {
                return std::none_of(batch_start, next,
                                    [&](std::int64_t other) { return data.texts[2 * row] == data.texts[2 * other]; });
            };
            if (const auto found = std::find_if(next, order.end(), is_new); found != order.end()) {
                std::rotate(next, found, found + 1);
            }
        }
    }

    /// All first texts come before all second texts.
    std::vector<std::int64_t> texts_of(std::span<const std::int64_t> rows,
                                       const TrainingData& /*data*/) const override {
        std::vector<std::int64_t> texts;
        for (const int side : {0, 1}) {
            std::ranges::transform(rows, std::back_inserter(texts), [&](std::int64_t row) { return 2 * row + side; });
        }
        return texts;
    }

    std::vector<at::Tensor> targets_of(std::span<const std::int64_t> rows, const TrainingData& data) const override {
        return {select_rows(data.labels.values, rows)};
    }

    TaskOutput forward(const model::Model& model, const MicroBatch& batch,
                       const model::Request& request) const override {
        const int top = model.config().layers;
        auto with_top = request;
        with_top.layers.push_back(top);
        const auto encoded = model.forward(*batch.inputs, with_top);
        const auto sides = encoded.packing.mean(encoded.states.at(top)).narrow(0, 0, batch.inputs->rows).chunk(2);
        return {encoded, at::cosine_similarity(sides[0], sides[1]).unsqueeze(1)};
    }

    at::Tensor loss(const MicroBatch& batch, const at::Tensor& cosines) const override {
        const auto& scores = batch.targets.front();
        return cosines.sub(cosines.t()).mul(cosent_scale).exp().mul(scores.lt(scores.t())).sum().log1p();
    }

    at::Tensor divergence(const MicroBatch& batch, const at::Tensor& first, const at::Tensor& second) const override {
        return first.sub(second).square().sum().div(batch.batch_rows);
    }
};

/// Eight pairs in batches of four. Rows 0 and 1 share their first text.
TrainingSetup pairs_setup(const std::string& method, const spec::Values& parameters = {}, spec::Values training = {}) {
    static const ScoredPairs task;
    training.insert({{"dropout", 0.0}, {"shuffle", false}, {"batch_size", 4}, {"micro_batch_size", 0}, {"epochs", 4}});
    auto setup = test::setup_of(test::training_case("std"), "cpu", training);
    setup.task = &task;
    setup.classes = 0;
    setup.keep_head = false;
    setup.method = method;
    setup.parameters =
        spec::resolve_method(spec::find_method(method), spec::read_model_config(setup.model_folder), parameters);
    const auto texts = std::exchange(setup.texts, {});
    for (const int text : {0, 1, 0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 1, 5, 2, 7}) {
        setup.texts.push_back(texts.at(text));
    }
    setup.texts_per_row = 2;
    setup.labels = {.values = Matrix(8, 1)};
    setup.labels.values.values = {3, 0, 5, 1, 4, 2, 2, 4.5};
    return setup;
}

/// Row 1 waits for the second batch.
const std::vector<std::vector<int>> pair_batches = {{0, 2, 3, 4}, {1, 5, 6, 7}};

double dot_of(std::span<const float> one, std::span<const float> other) {
    return std::inner_product(one.begin(), one.end(), other.begin(), 0.0, std::plus(), std::multiplies<double>());
}

double cosent_of(const Matrix& vectors, const std::vector<int>& rows, const std::vector<float>& scores) {
    const auto cosine = [&](std::size_t row) {
        const auto one = vectors.row(2 * row);
        const auto other = vectors.row(2 * row + 1);
        return dot_of(one, other) / std::sqrt(dot_of(one, one) * dot_of(other, other));
    };
    double sum = 1;
    for (const int lower : rows) {
        for (const int higher : rows) {
            sum += scores[lower] < scores[higher] ? std::exp(cosent_scale * (cosine(lower) - cosine(higher))) : 0;
        }
    }
    return std::log(sum);
}

/// The mean squared distance that the rows' texts have moved.
double drift_of(const Matrix& before, const Matrix& after, const std::vector<int>& rows) {
    double sum = 0;
    for (const std::size_t row : rows) {
        for (const auto text : {2 * row, 2 * row + 1}) {
            const auto one = before.row(text);
            const auto other = after.row(text);
            sum += dot_of(one, one) - 2 * dot_of(one, other) + dot_of(other, other);
        }
    }
    return sum / static_cast<double>(2 * rows.size());
}

/// Holds every update's losses to those of the vectors that the model gave just before it. Returns the last drift.
double expect_losses_of_own_vectors(const TrainingSetup& setup, double lambda) {
    Trainer trainer(setup, {});
    trainer.start({});
    EXPECT_EQ(trainer.total_steps(), 8);
    const auto vectors = [&] { return trainer.model().encode(setup.texts, {}, {}).top().mean; };
    const auto& scores = setup.labels.values.values;
    const Matrix pretrained = vectors();
    double drift = 0;
    while (trainer.step() < trainer.total_steps()) {
        SCOPED_TRACE(trainer.step());
        const auto& rows = pair_batches[trainer.step() % 2];
        const Matrix current = vectors();
        const double task_loss = cosent_of(current, rows, scores);
        drift = drift_of(pretrained, current, rows);
        const auto update = trainer.update();
        EXPECT_NEAR(update.task_loss, task_loss, 1e-4);
        EXPECT_NEAR(update.penalty, lambda > 0 ? drift : 0, 1e-4);
        EXPECT_NEAR(update.loss, task_loss + lambda * drift, 1e-4 * (1 + lambda));
        EXPECT_EQ(update.cls.rows, 2 * rows.size());
    }
    for (const auto& rows : pair_batches) {
        EXPECT_LT(cosent_of(vectors(), rows, scores), cosent_of(pretrained, rows, scores));
    }
    return drift;
}

const spec::Values hold_top_mean = {{"lambda", 2.0}, {"layer", 3}, {"pooling", "mean"}, {"reduction", "sum"}};

TEST(NewTask, HasTheLossOfItsCosinesAndRepinaHoldsBothTextsOfARow) {
    const double plain = expect_losses_of_own_vectors(pairs_setup("std"), 0);
    const double held = expect_losses_of_own_vectors(pairs_setup("repina-i", hold_top_mean), 2);
    EXPECT_GT(held, 0.01) << "the penalty must be far above the tolerance";
    EXPECT_LT(held, plain);
}

TEST(NewTask, KeepsItsLossesWithFillerAndGraphs) {
    const auto compute = test::cpu_as_gpu();
    auto setup = pairs_setup("repina-i", hold_top_mean);
    setup.compute = &compute;
    expect_losses_of_own_vectors(setup, 2);
}

TEST(NewTask, IsReplayedFromGraphsWithoutChangingABit) {
    for (const std::string method : {"std", "repina-i", "r3f", "da", "lora"}) {
        SCOPED_TRACE(method);
        auto compute = test::cpu_as_gpu();
        auto setup = pairs_setup(method, {}, {{"dropout", 0.1}, {"shuffle", true}});
        setup.compute = &compute;
        int replayed = 0;
        const auto trained = [&] {
            Trainer trainer(setup, {});
            trainer.start({});
            replayed += std::ranges::count(test::finish(trainer), true, &Update::replayed);
            return test::weights_of(trainer).arrays;
        };
        const auto with_graphs = trained();
        EXPECT_GE(replayed, 4);
        compute.new_capture = nullptr;
        EXPECT_TRUE(trained() == with_graphs);
    }
}

TEST(NewTask, WhoseLossCouplesRowsIsNeverSplit) {
    EXPECT_THAT([] { Trainer(pairs_setup("std", {}, {{"micro_batch_size", 2}}), {}); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("cannot take them 2 at a time")));
}

} // namespace
} // namespace eigenscope::train
