// Training an embedding model. tests/python/test_pairs.py holds the losses and gradients to sentence-transformers.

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

/// `pairs` name the twelve texts of the small training case.
TrainingSetup pairs_setup(const std::string& kind, std::vector<spec::Pair> pairs, const std::string& method = "std",
                          spec::Values training = {}) {
    training.insert({{"dropout", 0.0},
                     {"shuffle", false},
                     {"batch_size", 4},
                     {"micro_batch_size", 0},
                     {"epochs", 4},
                     {"head_pooling", "mean"},
                     {"cosine_scale", 20.0}});
    auto setup = test::setup_of(test::training_case("std"), "cpu", training);
    setup.task = &find_task(kind);
    setup.classes = 0;
    setup.keep_head = false;
    setup.method = method;
    setup.parameters = spec::resolve_method(spec::find_method(method), spec::read_model_config(setup.model_folder), {});
    setup.labels = {.values = Matrix(kind == "similarity" ? pairs.size() : 0, 1)};
    for (int row = 0; float& score : setup.labels.values.values) {
        score = static_cast<float>(row++ * 3 % 5);
    }
    setup.pairs = {std::move(pairs)};
    return setup;
}

const std::vector<spec::Pair> varied_pairs = {{0, 1},  {0, 2, {9}}, {3, 4}, {5, 6, {2, 10}}, {7, 8},
                                              {9, 10}, {1, 5},      {2, 7}, {3, 8}};

/// The cross-entropy of one query among some documents, the first of which is its answer.
double query_loss(const Matrix& vectors, std::size_t query, const std::vector<std::size_t>& documents) {
    const auto dot = [&](std::size_t one, std::size_t other) {
        return std::inner_product(vectors.row(one).begin(), vectors.row(one).end(), vectors.row(other).begin(), 0.0);
    };
    const auto score = [&](std::size_t document) {
        return 20 * dot(query, document) / std::sqrt(dot(query, query) * dot(document, document));
    };
    double sum = 0;
    std::ranges::for_each(documents, [&](std::size_t document) { sum += std::exp(score(document)); });
    return std::log(sum) - score(documents.front());
}

/// The first update, and the vectors that the model gave before it.
std::pair<Update, Matrix> first_update(const TrainingSetup& setup) {
    Trainer trainer(setup, {});
    trainer.start({});
    Matrix vectors = trainer.model().encode(setup.texts, {}, {}).top().mean;
    return {trainer.update(), std::move(vectors)};
}

TEST(Pairs, WaitForABatchInWhichNoOtherAnswerIsANegative) {
    // The second row repeats a query, and the third has that query's other answer.
    const auto [update, vectors] =
        first_update(pairs_setup("retrieval", {{0, 1}, {0, 2}, {3, 2}, {4, 5}}, "std", {{"batch_size", 2}}));
    EXPECT_NEAR(update.task_loss, (query_loss(vectors, 0, {1, 5}) + query_loss(vectors, 4, {5, 1})) / 2, 1e-4);
}

TEST(Pairs, ThatCannotWaitShareTheirTextsAndAreNotEachOthersNegatives) {
    const auto [update, vectors] = first_update(pairs_setup("retrieval", {{0, 1}, {0, 2, {4}}, {3, 2}}));
    EXPECT_EQ(update.cls.rows, 5U);
    EXPECT_NEAR(update.task_loss,
                (query_loss(vectors, 0, {1, 4}) + query_loss(vectors, 0, {2, 4}) + query_loss(vectors, 3, {2, 1, 4})) /
                    3,
                1e-4);
}

TEST(Pairs, OfOneClassAreNotEachOthersNegatives) {
    auto setup = pairs_setup("retrieval", {{0, 1}, {1, 2}, {3, 4}});
    setup.pairs.classes = {0, 0, 0, 1, 1};
    const auto [update, vectors] = first_update(setup);
    EXPECT_NEAR(update.task_loss,
                (query_loss(vectors, 0, {1, 4}) + query_loss(vectors, 1, {2, 4}) + query_loss(vectors, 3, {4, 1, 2})) /
                    3,
                1e-4);
}

TEST(Pairs, HaveTheWholeBatchsUpdatesWhenGradientsAreCached) {
    for (const std::string kind : {"retrieval", "similarity"}) {
        for (const std::string method : {"std", "repina-i", "lora"}) {
            SCOPED_TRACE(fmt::format("{} {}", kind, method));
            const auto updates = [&](int part) {
                Trainer trainer(pairs_setup(kind, varied_pairs, method, {{"micro_batch_size", part}, {"epochs", 2}}),
                                {});
                trainer.start({});
                return test::finish(trainer);
            };
            const auto whole = updates(0);
            for (const int part : {1, 3}) {
                for (std::size_t step = 0; const Update& cached : updates(part)) {
                    EXPECT_NEAR(cached.loss, whole[step].loss, 1e-4 * (1 + whole[step].loss));
                    EXPECT_NEAR(cached.gradient_norm, whole[step].gradient_norm,
                                1e-3 * (1 + whole[step].gradient_norm));
                    ++step;
                }
            }
        }
    }
}

TEST(Pairs, KeepTheirLossWithFiller) {
    const auto compute = test::cpu_as_gpu();
    for (const std::string kind : {"retrieval", "similarity"}) {
        auto setup = pairs_setup(kind, varied_pairs);
        const double plain = first_update(setup).first.loss;
        setup.compute = &compute;
        EXPECT_NEAR(first_update(setup).first.loss, plain, 1e-4);
    }
}

TEST(Pairs, AreReplayedFromGraphsWithoutChangingABit) {
    for (const std::string kind : {"retrieval", "similarity"}) {
        for (const std::string method : {"std", "repina-i", "r3f", "da", "lora"}) {
            SCOPED_TRACE(fmt::format("{} {}", kind, method));
            auto compute = test::cpu_as_gpu();
            auto setup = pairs_setup(kind, varied_pairs, method, {{"dropout", 0.1}});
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
}

TEST(Pairs, NeedSomethingToCompare) {
    for (const std::string kind : {"retrieval", "similarity"}) {
        EXPECT_THAT([&] { Trainer(pairs_setup(kind, {{0, 1}, {2, 3}}, "std", {{"batch_size", 1}}), {}); },
                    testing::ThrowsMessage<InputError>(testing::HasSubstr("raise batch_size")));
    }
}

} // namespace
} // namespace eigenscope::train
