#include "core/train/devices.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/train/harness.hpp"

#include <c10/core/Allocator.h>
#include <c10/core/CPUAllocator.h>
#include <gmock/gmock.h>

namespace eigenscope::train {
namespace {

using namespace test;
using testing::HasSubstr;

/// While this object exists, LibTorch's CPU allocator refuses any tensor above a size, as a GPU that is nearly full
/// would.
class SmallMemory : public c10::Allocator {
public:
    explicit SmallMemory(std::size_t largest_bytes) : largest_bytes_(largest_bytes) { c10::SetCPUAllocator(this); }
    ~SmallMemory() override { c10::SetCPUAllocator(real_); }

    c10::DataPtr allocate(std::size_t bytes) override {
        TORCH_CHECK_WITH(OutOfMemoryError, bytes <= largest_bytes_, "out of memory");
        return real_->allocate(bytes);
    }
    c10::DeleterFnPtr raw_deleter() const override { return real_->raw_deleter(); }
    void copy_data(void* target, const void* source, std::size_t count) const override {
        default_copy_data(target, source, count);
    }

private:
    c10::Allocator* real_ = c10::GetCPUAllocator();
    std::size_t largest_bytes_;
};

/// The case's rows four times over in one batch, whose activations are larger than any weight.
TrainingSetup setup_with_one_large_batch(const std::string& name, spec::Values training = {}) {
    training.insert({{"batch_size", 44}, {"epochs", 3}});
    auto setup = setup_of(training_case(name), "cpu", training);
    for (int doubling = 0; doubling < 2; ++doubling) {
        const auto once = setup;
        setup.texts.insert(setup.texts.end(), once.texts.begin(), once.texts.end());
        setup.labels.classes.insert(setup.labels.classes.end(), once.labels.classes.begin(), once.labels.classes.end());
    }
    return setup;
}

constexpr std::size_t room_for_a_part = 20'000;

TEST(OutOfMemory, TakesTheSameBatchInPartsAndSaysSo) {
    const auto setup = setup_with_one_large_batch("repina_mlp_linear");
    Trainer roomy(setup, {});
    roomy.start({});
    const auto expected = finish(roomy);

    Trainer cramped(setup, {});
    cramped.start({});
    const SmallMemory memory(room_for_a_part);
    const auto updates = finish(cramped);
    EXPECT_THAT(updates.at(0).note,
                HasSubstr("Memory ran short at update 1, so from there each batch is taken in parts"));
    EXPECT_EQ(updates.at(1).note, "");
    for (std::size_t index = 0; index < expected.size(); ++index) {
        EXPECT_EQ(updates[index].tokens, expected[index].tokens);
        EXPECT_NEAR(updates[index].loss, expected[index].loss, 1e-5);
        EXPECT_NEAR(updates[index].gradient_norm / expected[index].gradient_norm, 1, 1e-4);
    }
}

TEST(OutOfMemory, KeepsTheSmallerPartsAfterAResume) {
    const auto setup = setup_with_one_large_batch("std", {{"dropout", 0.1}});
    Trainer first(setup, {});
    first.start({});
    const auto update_in_small_memory = [&] {
        const SmallMemory memory(room_for_a_part);
        return first.update();
    };
    ASSERT_NE(update_in_small_memory().note, "");
    Trainer second(setup, {});
    second.resume(resume_state_of(first), 1, {});
    EXPECT_EQ(second.update().loss, update_in_small_memory().loss);
}

TEST(OutOfMemory, IsAnErrorWhereTheBatchCannotBeSplitFurther) {
    for (const auto& [name, bytes, advice] :
         {std::tuple("scl", room_for_a_part, "needs a whole batch"), {"std", 400, "even for one row"}}) {
        Trainer trainer(setup_with_one_large_batch(name), {});
        trainer.start({});
        const SmallMemory memory(bytes);
        EXPECT_THAT([&] { trainer.update(); }, testing::ThrowsMessage<TooLittleMemory>(HasSubstr(advice)));
        EXPECT_EQ(trainer.step(), 0);
    }
}

// Otherwise a run's dropout masks would depend on which runs were beside it.
TEST(OutOfMemory, OnASharedDeviceEndsTheRunRatherThanSplitItsBatches) {
    Trainer trainer(setup_with_one_large_batch("std"), {});
    trainer.start({});
    const SmallMemory memory(room_for_a_part);
    share_device(true);
    EXPECT_THROW(trainer.update(), c10::OutOfMemoryError);
    share_device(false);
    EXPECT_EQ(trainer.step(), 0);
}

TEST(Refusal, IsToldFromAFaultOfTheRun) {
    using enum spec::Refusal;
    for (const auto& [text, refusal] :
         {std::pair("CUDA error: out of memory", no_memory),
          {"CUDA error: CUBLAS_STATUS_NOT_INITIALIZED when calling `cublasCreate(handle)`", no_memory},
          {"CUDA error: CUDA-capable device(s) is/are busy or unavailable", busy},
          {"CUDA error: an illegal memory access was encountered", none}}) {
        EXPECT_EQ(refusal_in(c10::Error(text)), refusal) << text;
    }
    EXPECT_EQ(refusal_in(TooLittleMemory("even for one row")), no_memory);
    EXPECT_EQ(refusal_in(InputError("the file 'out of memory.csv' is missing")), none);
}

TEST(OutOfMemory, EncodesInSmallerChunks) {
    const auto setup = setup_with_one_large_batch("std");
    const LoadedModel model(setup.model_folder, "cpu", "fp32");
    const auto expected = model.encode(setup.texts, {}, {});
    const SmallMemory memory(room_for_a_part / 4);
    EXPECT_TRUE(all_close(model.encode(setup.texts, {}, {}).logits.values, expected.logits.values, 1e-5));
}

} // namespace
} // namespace eigenscope::train
