#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/base/strings.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

#include <set>

namespace eigenscope {
namespace {

using testing::HasSubstr;

TEST(Random, GivesSplitMix64sPublishedSequence) {
    Random random(1234567);
    EXPECT_EQ(random.next(), 6457827717110365317U);
    EXPECT_EQ(random.next(), 3203168211198807973U);
    EXPECT_EQ(random.next(), 9817491932198370423U);
}

TEST(Random, ReachesEveryPermutationAboutEquallyOften) {
    Random random(1);
    std::map<std::vector<std::size_t>, int> counts;
    for (int draw = 0; draw < 6000; ++draw) {
        ++counts[random.permutation(3)];
    }
    ASSERT_EQ(counts.size(), 6U);
    for (const auto& [order, count] : counts) {
        EXPECT_NEAR(count, 1000, 120); // four standard deviations
    }
}

TEST(Random, DerivesDistinctSeedsFromSeedStreamAndPosition) {
    const std::set seeds{derive_seed(1, "a", 2), derive_seed(2, "a", 1), derive_seed(1, "b", 2),
                         derive_seed(1, "a", 3)};
    EXPECT_EQ(seeds.size(), 4U);
}

TEST(Files, KeepsTheOldContentWhenAWriteFails) {
    const test::ScratchFolder folder;
    const auto path = folder.write("file", "old");
    const auto fail_halfway = [](const std::filesystem::path& aside) {
        write_file(aside, "ne");
        throw std::runtime_error("disk full");
    };
    EXPECT_THROW(replace_file(path, fail_halfway), std::runtime_error);
    EXPECT_EQ(read_file(path), "old");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, NamesAMissingFileAndTheCause) {
    EXPECT_THAT(test::input_error_of([] { read_file("no/such.tsv"); }), HasSubstr("no/such.tsv: No such file"));
}

TEST(Strings, ParsesOnlyWholeNumbers) {
    EXPECT_EQ(parse_number("2e-5"), 2e-5);
    EXPECT_EQ(parse_number("0,5"), std::nullopt);
    EXPECT_EQ(parse_integer("12"), 12);
    EXPECT_EQ(parse_integer("12.0"), std::nullopt);
}

TEST(Strings, SuggestsTheNearestName) {
    EXPECT_THAT(unknown_name_message("key", "learning-rat", {"epochs", "learning_rate", "warmup_ratio"}),
                HasSubstr("did you mean 'learning_rate'?"));
}

TEST(Strings, WritesDurationsAndSizes) {
    EXPECT_EQ(duration_text(59.6), "1 min 00 s");
    EXPECT_EQ(duration_text(7500), "2 h 05 min");
    EXPECT_EQ(bytes_text(90'868'376), "90.9 MB");
}

} // namespace
} // namespace eigenscope
