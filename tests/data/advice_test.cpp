// Each flag that a message advises works when it is followed.

#include "tests/data/reading.hpp"

namespace eigenscope::data {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class KindAdvice : public Reader {
protected:
    /// Returns forty rows of `pattern`, with a text for {0}, the row's number for {1}, the next of `values` for {2}, 0
    /// or 1 for {3}, and a split's name for {4}.
    static std::string rows(std::string header, std::string_view pattern, const std::vector<std::string>& values) {
        for (std::size_t row = 0; row < 40; ++row) {
            header += fmt::format(fmt::runtime(pattern), fmt::format("I thought that film {} was as it was", row), row,
                                  values[row % values.size()], row % 2, row % 3 == 0 ? "train" : "test");
        }
        return header;
    }

    const ReadOptions numbers{.kind = "regression"};
    const ReadOptions sets{.kind = "multi-label"};
};

TEST_F(KindAdvice, DecimalCommasAreOfferedAsScores) {
    const auto halves = rows("text;label\n", "{0};{2}\n", {"1,5", "4", "2,5", "3"});
    EXPECT_THAT(error(halves), AllOf(HasSubstr("--kind regression"), Not(HasSubstr("multi-label"))));
    EXPECT_EQ(read(halves, numbers).examples[2].label, "2.5");
    const auto either = rows("text;label\n", "{0};{2}\n", {"1,7", "4", "2,8", "3"});
    EXPECT_THAT(error(either), AllOf(HasSubstr("--kind regression"), HasSubstr("--kind multi-label")));
    EXPECT_EQ(read(either, numbers).examples[0].label, "1.7");
    EXPECT_EQ(read(either, sets).examples[0].label, "1|7");
}

TEST_F(KindAdvice, SetsComeFromTheColumnThatTheMessageNamed) {
    for (const auto& table : {rows("", "{0}\t{2}\te{1}x\n", {"3", "3,17", "5", "17"}),
                              rows("text\tcategory\tseen\tkept\n", "{0}\t{2}\t{3}\t{3}\n", {"3", "3|17", "5"})}) {
        EXPECT_THAT(error(table), HasSubstr("--kind multi-label"));
        EXPECT_EQ(read(table, sets).examples[1].label, "17|3");
    }
    const auto crosses = rows("text,joy,anger\n", "{0},{2}\n", {"x,", ",x", ",", ",", "x,x"});
    EXPECT_THAT(read(crosses).notes, Contains(HasSubstr("--kind multi-label")));
    EXPECT_EQ(read(crosses, sets).examples[4].label, "anger|joy");
}

TEST_F(KindAdvice, ScoresComeFromTheColumnThatTheMessageNamed) {
    const auto named = rows("text,label,score\n", "{0},{1}.5,{2}\n", {"0.25", "0.75"});
    EXPECT_THAT(error(named), HasSubstr("in 'label'. To predict them, pass --kind regression"));
    EXPECT_EQ(read(named, numbers).label_column, "label");
    const auto ages = rows("text,label,weight\n", "{0},1{1},{2}\n", {"0.25", "0.75"});
    EXPECT_THAT(read(ages).notes, Contains(HasSubstr("--kind regression")));
    EXPECT_EQ(read(ages, numbers).label_column, "label");
}

TEST_F(KindAdvice, SkippingIsAdvisedOnlyIfItLeavesARow) {
    EXPECT_THAT(error("text,label\n,a\n,b\n"), AllOf(HasSubstr("line 2 has no text"), Not(HasSubstr("--skip"))));
    EXPECT_THAT(error("text,label\n,a\n,b\nc,b\n"), AllOf(HasSubstr("line 2 has no text"), HasSubstr("--skip")));
}

TEST_F(KindAdvice, ARowsSplitIsNoLabel) {
    for (const auto& table : {rows("text,split,valence\n", "{0},{4},{2}\n", {"0.5", "2.25"}),
                              rows("text,part,valence\n", "{0},{4},{2}\n", {"0.5", "2.25"}),
                              rows("text,fold,valence\n", "{0},{3},{2}\n", {"0.5", "2.25"})}) {
        EXPECT_FALSE(read(table).labelled());
        EXPECT_THAT(read(table).notes, Contains(HasSubstr("To predict 'valence', pass --kind regression.")));
        EXPECT_EQ(read(table, numbers).label_column, "valence");
    }
    EXPECT_EQ(read(rows("text,part,mood\n", "{0},{4},{2}\n", {"up", "down"})).label_column, "mood");
    EXPECT_THAT(read(rows("text,shop,valence\n", "{0},s{3},{2}\n", {"0.5", "2.25"})).notes,
                Contains(AllOf(HasSubstr("Took 'shop'"), HasSubstr("To predict 'valence'"))));
    EXPECT_THAT(read(rows("text,V,A\n", "{0},{1}.5,{2}\n", {"0.5", "2.25"})).notes,
                Contains(HasSubstr(R"(--kind regression and name one, as in --label "V")")));
}

} // namespace
} // namespace eigenscope::data
