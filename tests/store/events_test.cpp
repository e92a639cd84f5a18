#include "core/store/events.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <fstream>

namespace eigenscope::store {
namespace {

using testing::ElementsAre;

std::vector<double> losses(const EventReader& reader) {
    std::vector<double> values;
    for (const auto& step : reader.history().steps) {
        values.push_back(step.loss);
    }
    return values;
}

TEST(Events, AStepIsOneLineWithNullForWhatIsUndefined) {
    const test::ScratchFolder folder;
    EventWriter(folder / "e", 0)
        .append(StepEvent{.step = 1, .loss = 0.5, .task_loss = 0.25, .penalty = 2.5, .tokens = 7, .seconds = 0.125});
    EXPECT_EQ(read_file(folder / "e"),
              R"({"type":"step","step":1,"loss":0.5,"task_loss":0.25,"penalty":2.5,"tokens":7,)"
              R"("seconds":0.125,"learning_rate":null,"gradient_norm":null,"format_version":2})"
              "\n");
    EXPECT_TRUE(std::isnan(read_history(folder / "e").steps.at(0).learning_rate));
}

TEST(Events, ATornLineWaitsUntilItIsWhole) {
    const test::ScratchFolder folder;
    EventReader reader(
        folder.write("e", "{\"type\":\"step\",\"loss\":1}\n{\"type\":\"new kind\"}\n{\"type\":\"step\",\"lo"));
    EXPECT_TRUE(reader.poll());
    EXPECT_FALSE(reader.poll());
    EXPECT_THAT(losses(reader), ElementsAre(1));
    std::ofstream(folder / "e", std::ios::app) << "ss\":2}\n";
    EXPECT_TRUE(reader.poll());
    EXPECT_THAT(losses(reader), ElementsAre(1, 2));
}

TEST(Events, AReaderReloadsAFileThatWasCutAndHasGrownAgain) {
    const test::ScratchFolder folder;
    EventWriter first(folder / "e", 0);
    first.append(StepEvent{.step = 1, .loss = 1});
    const auto checkpoint = first.sync();
    first.append(StepEvent{.step = 2, .loss = 2});
    EventReader reader(folder / "e");
    reader.poll();

    EventWriter resumed(folder / "e", checkpoint);
    resumed.append(StepEvent{.step = 2, .loss = 3});
    resumed.append(StepEvent{.step = 3, .loss = 4});
    EXPECT_TRUE(reader.poll());
    EXPECT_THAT(losses(reader), ElementsAre(1, 3, 4));
}

TEST(Events, DamageInTheMiddleIsNamed) {
    const test::ScratchFolder folder;
    const auto path = folder.write("events.jsonl", "{\"type\":\"step\"}\nnonsense\n");
    EXPECT_THAT(test::input_error_of([&] { read_history(path); }),
                testing::HasSubstr("events.jsonl is damaged at byte 16"));
}

} // namespace
} // namespace eigenscope::store
