// Tests of a GPU's update path: filler, graphs, and losses that are read late.
#include "core/base/not_finite.hpp"
#include "core/base/random.hpp"
#include "core/model/filler.hpp"
#include "core/train/device_cache.hpp"
#include "core/train/methods/noisy_pass.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/train/harness.hpp"
#include "tests/train/recorded_graph.hpp"

#include <ATen/ops/ones.h>
#include <gmock/gmock.h>

#include <cmath>
#include <set>

namespace eigenscope::train {
namespace {

using namespace test;
using testing::HasSubstr;
using Work = std::function<void()>;

/// Calls `check` with every method and family that is compared with PyTorch.
void for_each_tiny_case(const std::function<void(const ReferenceCase&)>& check) {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(reference_folder("training"))) {
        const auto name = entry.path().filename().string();
        if (std::filesystem::exists(entry.path() / "initial.safetensors") && !name.starts_with("real_") &&
            training_case(name)["method"] != "retrain-head") {
            SCOPED_TRACE(name);
            check(training_case(name));
            ++count;
        }
    }
    EXPECT_GT(count, 80);
}

/// Twelve updates with dropout. An epoch is two batches of one size, and one of another.
TrainingSetup setup_on(const model::Compute& compute, const ReferenceCase& reference, bool shuffle = true) {
    auto setup =
        setup_of(reference, "cpu",
                 {{"dropout", {}}, {"shuffle", shuffle}, {"batch_size", 4}, {"micro_batch_size", 0}, {"epochs", 4}});
    setup.compute = &compute;
    return setup;
}

model::Compute capturing_by(const model::Capture& capture) {
    auto compute = cpu_as_gpu();
    compute.new_capture = [capture] { return capture; };
    return compute;
}

struct Outcome {
    std::vector<double> numbers;
    FloatArrays state;
    int replayed = 0;
    std::string notes;
};

Outcome outcome_of(const TrainingSetup& setup) {
    Trainer trainer(setup, {});
    trainer.start({});
    Outcome outcome;
    for (const auto& update : update_to_end(trainer)) {
        outcome.numbers.insert(outcome.numbers.end(), {update.loss, update.penalty, update.gradient_norm});
        outcome.numbers.insert(outcome.numbers.end(), update.cls.values.begin(), update.cls.values.end());
        outcome.replayed += update.replayed ? 1 : 0;
        outcome.notes += update.note;
    }
    outcome.state = resume_state_of(trainer).arrays;
    trainer.finish();
    outcome.state["logits"] = trainer.model().logits(setup.texts, {}).values;
    return outcome;
}

/// Expects a run to equal, bit for bit, the same run without graphs and with each loss read at once.
Outcome expect_plain_results(model::Compute compute, const ReferenceCase& reference) {
    auto outcome = outcome_of(setup_on(compute, reference));
    compute.new_capture = nullptr;
    compute.updates_ahead = 0;
    const auto plain = outcome_of(setup_on(compute, reference));
    EXPECT_TRUE(outcome.numbers == plain.numbers);
    EXPECT_TRUE(outcome.state == plain.state);
    return outcome;
}

class Graphs : public DeviceTest {
protected:
    static model::Compute chosen_compute() {
        return device() == "cuda" ? model::choose_compute(device(), case_name())
                                  : cpu_as_gpu(case_name() == "bf16" ? at::kBFloat16 : at::kFloat);
    }
};

TEST_P(Graphs, ReplayEveryMethodAndFamilyWithoutChangingABit) {
    const FixedOrder fixed_order(device());
    const auto compute = chosen_compute();
    for_each_tiny_case([&](const ReferenceCase& reference) {
        const auto outcome = expect_plain_results(compute, reference);
        if (reference["method"] == "mixout") {
            EXPECT_THAT(outcome.notes, HasSubstr("without CUDA graphs, since mixout"));
        } else {
            EXPECT_EQ(outcome.notes, "");
            EXPECT_EQ(outcome.replayed, 8) << "all but the first two of each size";
        }
    });
}

ON_EVERY_DEVICE(Graphs, "fp32", "bf16");

class KeptGraphs : public Graphs {};

TEST_P(KeptGraphs, ServeTheNextSeedOfEveryMethodAndFamilyWithoutChangingABit) {
    const FixedOrder fixed_order(device());
    const auto compute = chosen_compute();
    // All cases share one cache, and no case may get the graphs of the one before.
    DeviceCache kept;
    for_each_tiny_case([&](const ReferenceCase& reference) {
        auto setup = setup_on(compute, reference);
        setup.keep_head = false;
        setup.model_hash = reference.model();
        const auto alone = outcome_of(setup);
        setup.kept = &kept;
        ++setup.seed;
        const auto earlier = outcome_of(setup);
        --setup.seed;
        const auto later = outcome_of(setup);
        EXPECT_FALSE(earlier.numbers == alone.numbers);
        EXPECT_TRUE(later.numbers == alone.numbers);
        EXPECT_TRUE(later.state == alone.state);
        EXPECT_EQ(earlier.replayed, alone.replayed);
        EXPECT_EQ(later.replayed, reference["method"] == "mixout" ? 0 : 12);
    });
}

ON_EVERY_DEVICE(KeptGraphs, "bf16");

class StreamNoise : public Graphs {};

TEST_P(StreamNoise, HasTheStatedSpreadAndIsNewInEachPass) {
    model::Model model(spec::read_model_config(training_case("std").model()), 2, chosen_compute());
    const auto words = at::ones({1000, 100}, model.compute().device);
    for (const auto& [kind, deviation] : {std::pair("normal", 0.5), {"uniform", 0.5 / std::sqrt(3)}}) {
        const spec::Values parameters = {{"noise", kind}, {"noise_scale", 0.5}};
        const NoisyPass pass({model, parameters});
        const auto noise = pass.with_noise(words, {}, Method()).sub(1);
        // The tolerance is five standard errors of the normal noise's mean.
        EXPECT_NEAR(noise.mean().item<double>(), 0, 0.008);
        EXPECT_NEAR(noise.std().item<double>(), deviation, 0.006);
        EXPECT_NEAR(noise.mul(pass.with_noise(words, {}, Method()).sub(1)).mean().item<double>(), 0, 0.004);
    }
}

ON_EVERY_DEVICE(StreamNoise, "fp32");

TEST(Capture, OfTwoBatchesOfOneSizeHasTheSameOperatorsShapesAndScalars) {
    for_each_tiny_case([](const ReferenceCase& reference) {
        if (reference["method"] == "mixout") {
            return;
        }
        std::vector<Trace> traces;
        const auto compute = capturing_by([&](const Work& work) { return record_graph(work, &traces.emplace_back()); });
        const auto setup = setup_on(compute, reference, /*shuffle=*/false);
        // One trainer captures the first batch during the warm-up. The other starts later, and captures the second
        // after it.
        Trainer early(setup, {});
        early.start({});
        const auto first = early.update();
        Trainer late(setup, {});
        late.resume(resume_state_of(early), 1, {});
        EXPECT_NE(early.update().tokens, first.tokens);
        while (late.step() < 4) {
            late.update();
        }
        ASSERT_EQ(traces.size(), 2U);
        EXPECT_THAT(traces[0], testing::Contains(testing::StartsWith("aten::_fused_adamw_")));
        EXPECT_EQ(traces[0], traces[1]);
    });
}

TEST(Capture, HasOneProductForQueriesKeysAndValues) {
    const auto reference = training_case("std");
    Trace trace;
    const auto compute = capturing_by([&](const Work& work) { return record_graph(work, &trace); });
    Trainer trainer(setup_on(compute, reference), {});
    trainer.start({});
    trainer.update();
    trainer.update();
    // The model is 16 wide, and its last block asks for the queries of [CLS] alone.
    const auto products_with = [&](const std::string& bias) {
        return std::ranges::count_if(trace, [&](const auto& line) { return line.starts_with("aten::addmm(" + bias); });
    };
    EXPECT_EQ(products_with("Float[48]"), 2);
    EXPECT_EQ(products_with("Float[32]"), 1);
}

TEST(Capture, ThatFailsOrMisleadsIsGivenUpAndChangesNothing) {
    const auto with = [](const Work& extra) {
        return [extra](const Work& work) {
            return record_graph([&] {
                work();
                extra();
            });
        };
    };
    auto freed = at::ones({1});
    const std::vector<std::pair<model::Capture, std::string>> faults = {
        {with([] { at::ones({1}).item(); }), "the capture failed (aten::_local_scalar_dense waits for the device"},
        {with([&] { std::exchange(freed, {}).neg(); }), "memory that has been freed"},
        {with([] { throw std::bad_alloc(); }), "too little memory"},
        {[](const Work& work) -> model::Replay { return [graph = record_graph(work)] {}; }, "a replay differed"},
        {[](const Work& work) -> model::Replay {
             return [replay = record_graph(work)] {
                 replay();
                 replay();
             };
         },
         "a replay differed"},
        {nullptr, "This build has no CUDA graphs"}};
    for (const auto& [capture, reason] : faults) {
        const auto outcome = expect_plain_results(capturing_by(capture), training_case("repina_mlp_linear"));
        EXPECT_THAT(outcome.notes, HasSubstr(reason));
        EXPECT_EQ(outcome.replayed, 0) << reason;
    }
}

TEST(Filler, LeavesEveryMethodAndFamilyAsInPyTorch) {
    auto compute = cpu_as_gpu();
    compute.stream_noise = false;
    for_each_tiny_case([&](const ReferenceCase& reference) {
        auto setup = setup_of(reference, "cpu");
        setup.compute = &compute;
        Trainer trainer(setup, {});
        start_as_reference(trainer, setup, reference);
        expect_reference_updates(finish(trainer), reference, 1e-4);
        EXPECT_TRUE(all_close(trainer.model().encode(reference.rows("unseen_rows"), {}, {}).logits.values,
                              reference.arrays("expected").at("logits"), 1e-4));
    });
}

TEST(Filler, BringsAnyBatchToItsSizeAndARunToFewSizes) {
    Random random(1);
    for (const auto [batch_rows, limit] : {std::pair(1, 2), {1, 128}, {4, 20}, {4, 128}, {32, 128}, {4, 512}}) {
        std::set<model::BatchSize> sizes;
        for (int batch = 0; batch < 500; ++batch) {
            std::vector<spec::Tokens> rows(batch_rows);
            for (auto& row : rows) {
                row.ids.resize(1 + random.below(limit));
            }
            const auto size = *sizes.insert(model::rounded_size(rows, limit)).first;
            const auto filled = model::with_filler(rows, size);
            ASSERT_EQ(std::ssize(filled), size.rows + size.filler_rows);
            ASSERT_EQ(model::token_count(filled), size.tokens);
            for (const auto& row : filled) {
                ASSERT_THAT(std::ssize(row.ids), testing::AllOf(testing::Ge(1), testing::Le(size.longest)));
            }
            ASSERT_LE(size.longest, limit);
        }
        EXPECT_LE(sizes.size(), 20U) << batch_rows << " rows of up to " << limit;
    }
}

class LateReading : public DeviceTest {};

TEST_P(LateReading, StillNamesTheRowsThatAreNotFiniteAndChangesNoWeight) {
    const auto compute = device() == "cuda" ? model::choose_compute(device(), "fp32") : cpu_as_gpu();
    const auto setup = setup_on(compute, training_case(case_name()), /*shuffle=*/false);
    Trainer trainer(setup, {});
    trainer.resume(spoilt_for_second_batch(setup), 1, {});
    const auto before = resume_state_of(trainer);
    for (int queued = 0; queued < 3; ++queued) {
        trainer.queue_update();
    }
    EXPECT_THAT([&] { trainer.read_update(); },
                testing::ThrowsMessage<NotFinite>(HasSubstr("at update 2, on the training rows 4, 5, 6, 7")));
    EXPECT_EQ(trainer.step(), 1);
    EXPECT_TRUE(resume_state_of(trainer).arrays == before.arrays);
}

ON_EVERY_DEVICE(LateReading, "std");

} // namespace
} // namespace eigenscope::train
