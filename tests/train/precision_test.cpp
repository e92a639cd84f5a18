// What differs between devices and precisions: the optimiser's two forms, Gram matrices, and the weights' bfloat16
// copies.
#include "core/analysis/measures/drift.hpp"
#include "core/analysis/measures/spectrum.hpp"
#include "core/train/device_gram.hpp"
#include "core/train/inference.hpp"
#include "core/train/optimiser.hpp"
#include "tests/model/emulated_gpu.hpp"
#include "tests/train/harness.hpp"

#include <ATen/ops/full.h>
#include <gmock/gmock.h>

#include <cmath>

namespace eigenscope::train {
namespace {

using namespace test;

/// A matrix larger than one of the fused update's pieces, and more biases than a GPU's kernel takes at once.
struct Optimised {
    Optimised(const model::Compute& on, const spec::TrainingSettings& settings) : compute(on) {
        for (std::int64_t index = 0; index < 70; ++index) {
            const auto shape = index == 0 ? spec::Shape{101, 99} : spec::Shape{index};
            weights.push_back({.shape = shape, .value = model::draw_normal(shape, 1, 1).to(compute.device)});
        }
        weights.front().value_in(at::kBFloat16);
        optimiser.emplace(weights, settings, /*total_steps=*/10, compute);
    }

    double update(int step, double deviation, double loss = 1) {
        for (const auto& weight : weights) {
            weight.value.mutable_grad() = model::draw_normal(weight.shape, 1, step).mul(deviation).to(compute.device);
        }
        const auto loss_tensor = at::full({}, loss, at::dtype(at::kDouble).device(compute.device));
        return optimiser->update(loss_tensor).item<double>();
    }

    model::Compute compute;
    model::Weights weights;
    std::optional<Optimiser> optimiser;
};

class DeviceUpdate : public DeviceTest {};

// The fused form is the one that methods_test compares with PyTorch on a CPU.
TEST_P(DeviceUpdate, AgreesWithTheFusedOneAndSkipsWhatIsNotFinite) {
    const auto settings =
        settings_of(training_case("std"), device(),
                    {{"learning_rate", 0.01}, {"layer_decay", 0.9}, {"weight_decay", 0.1}, {"max_grad_norm", 1.0}});
    Optimised fused(model::choose_compute("cpu", "fp32"), settings);
    const auto chosen = model::choose_compute(device(), "fp32");
    const auto* kernels = device() == "cpu" ? &emulated_gpu() : chosen.gpu_kernels;
    Optimised plain({.device = chosen.device, .gpu_kernels = case_name() == "own" ? kernels : nullptr}, settings);
    // The first and third gradients are clipped, and the second is not.
    for (int step = 1; const double deviation : {1.0, 1e-3, 0.1}) {
        EXPECT_NEAR(plain.update(step, deviation) / fused.update(step, deviation), 1, 1e-5);
        ++step;
    }
    for (auto* pair : {&fused, &plain}) {
        const auto& matrix = pair->weights.front();
        const auto before = matrix.value.detach().clone();
        EXPECT_FALSE(std::isfinite(pair->update(4, INFINITY)));
        // Until the host has seen the non-finite update, finite updates must change nothing either.
        pair->update(5, 1);
        pair->optimiser->continue_from(3);
        pair->update(4, 1, NAN);
        EXPECT_TRUE(matrix.value.equal(before));
        EXPECT_TRUE(matrix.rounded.equal(before.to(at::kBFloat16)));
        pair->optimiser->continue_from(3);
        pair->update(4, 1);
        EXPECT_FALSE(matrix.value.equal(before));
    }
    for (std::size_t index = 0; index < fused.weights.size(); ++index) {
        EXPECT_TRUE(plain.weights[index].value.cpu().allclose(fused.weights[index].value, 0, 1e-6));
    }
}

ON_EVERY_DEVICE(DeviceUpdate, "libtorch", "own");

class Gram : public DeviceTest {};

TEST_P(Gram, OnTheDeviceGivesTheHostsSpectraAndCka) {
    const auto drawn = [](std::int64_t rows, std::uint64_t seed) {
        Matrix matrix;
        append_rows(matrix, model::draw_normal({rows, 12}, 1, seed).add(3));
        return matrix;
    };
    // There may be fewer rows than columns, or more.
    for (const int rows : {8, 50}) {
        const auto expected = analysis::spectrum(drawn(rows, 1));
        const auto actual = analysis::spectrum(drawn(rows, 1), gram_on(device()));
        EXPECT_THAT(actual.gram, testing::Pointwise(testing::DoubleNear(1e-9), expected.gram));
        EXPECT_THAT(actual.centred, testing::Pointwise(testing::DoubleNear(1e-9), expected.centred));
        EXPECT_NEAR(analysis::debiased_cka(drawn(rows, 1), drawn(rows, 2), gram_on(device())),
                    analysis::debiased_cka(drawn(rows, 1), drawn(rows, 2)), 1e-12);
    }
}

ON_EVERY_DEVICE(Gram, "float64");

class RoundedWeights : public DeviceTest {};

// A new trainer rounds the weights afresh, so this fails if an update leaves a stale copy.
TEST_P(RoundedWeights, FollowEveryUpdate) {
    const FixedOrder fixed_order(device());
    const auto setup = setup_of(training_case(case_name()), device(), {{"precision", "bf16"}});
    Trainer whole(setup, {});
    whole.model().encode(setup.texts, {}, {});
    whole.start({});
    while (whole.step() < whole.total_steps()) {
        Trainer piece(setup, {});
        piece.resume(resume_state_of(whole), whole.step(), {});
        EXPECT_EQ(piece.update().loss, whole.update().loss);
    }
}

ON_EVERY_DEVICE(RoundedWeights, "std", "repina_mlp_linear", "reinit", "r4f", "lora_bart", "prefix_bert", "mixout");

} // namespace
} // namespace eigenscope::train
