#include "tests/support/fixtures.hpp"
#include "widgets/form/binding.hpp"

#include <gmock/gmock.h>

namespace eigenscope::form {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Binding, ReadsListsAndRangesOfNumbers) {
    std::vector<std::int64_t> seeds;
    bound_to(seeds).assign("7, 1-3 9,");
    EXPECT_THAT(seeds, ElementsAre(7, 1, 2, 3, 9));
    EXPECT_EQ(bound_to(seeds).text(), "7, 1, 2, 3, 9");
}

TEST(Binding, RefusesDoubtfulNumbersAndKeepsTheOldValue) {
    std::vector<std::int64_t> sizes = {250};
    const auto error_of = [&](const std::string& text) {
        return test::input_error_of([&] { bound_to(sizes).assign(text); });
    };
    EXPECT_THAT(error_of("1,000"), HasSubstr("write 1000"));
    EXPECT_THAT(error_of("5-1"), HasSubstr("rising range"));
    EXPECT_THAT(error_of("1-99999999"), HasSubstr("up to 1000"));
    EXPECT_THAT(error_of("500, -1"), HasSubstr("'-1' is not a whole number"));
    EXPECT_THAT(error_of("2.5"), HasSubstr("'2.5' is not a whole number"));
    EXPECT_THAT(sizes, ElementsAre(250));
}

TEST(Binding, AwkwardNamesSurviveBeingShownAndTyped) {
    const std::vector<std::string> names = {"a, b", "say \"no\"", " padded ", "x=y", "", "naïve"};
    auto shown = names;
    std::vector<std::string> typed;
    bound_to(typed).assign(bound_to(shown).text());
    EXPECT_EQ(typed, names);

    std::map<std::string, std::string> mapping = {{"a, b", "x=y"}, {"neutral", "non-entailment"}};
    EXPECT_EQ(bound_to(mapping).text(), R"("a, b" = "x=y", neutral = non-entailment)");
    std::map<std::string, std::string> typed_mapping;
    bound_to(typed_mapping).assign(bound_to(mapping).text());
    EXPECT_EQ(typed_mapping, mapping);
    EXPECT_THAT(test::input_error_of([&] { bound_to(mapping).assign("a = b, a = c"); }), HasSubstr("mapped twice"));
}

TEST(Binding, TellsAnEmptySelectionFromNone) {
    std::optional<std::vector<std::string>> select;
    bound_to(select).assign("none");
    EXPECT_THAT(select, testing::Optional(testing::IsEmpty()));
    bound_to(select).assign("");
    EXPECT_EQ(select, std::nullopt);
}

} // namespace
} // namespace eigenscope::form
