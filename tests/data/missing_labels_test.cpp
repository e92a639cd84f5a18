// A missing label is never read as a negative example or as a score.

#include "core/base/strings.hpp"
#include "tests/data/reading.hpp"

namespace eigenscope::data {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class MissingLabels : public Reader {
protected:
    /// Returns the labels of the rows that are left when bad rows are skipped.
    std::vector<std::string> sound(std::string_view content, ReadOptions options) const {
        options.skip_bad_rows = true;
        std::vector<std::string> found;
        for (const auto& example : read(content, options).examples) {
            found.push_back(example.label.value_or("unlabelled"));
        }
        return found;
    }

    static std::string column_of(const std::string& cells, char delimiter = '\t') {
        auto table = fmt::format("text{}label\n", delimiter);
        for (const auto& cell : split(cells, ' ')) {
            table += fmt::format("one of them{}{}\n", delimiter, cell);
        }
        return table;
    }

    std::string scores(const std::string& cells, char delimiter = '\t', const std::string& decimal = {}) const {
        return join(sound(column_of(cells, delimiter), {.kind = numbers.kind, .decimal = decimal}), " ");
    }

    const ReadOptions numbers{.kind = "regression"};
    const ReadOptions sets{.kind = "multi-label"};
};

TEST_F(MissingLabels, OnlyAnEmptyListIsTheEmptySetAmongLists) {
    for (const char* missing : {R"(,"label":NaN)", R"(,"label":null)", "", R"(,"label":["c",null])"}) {
        const auto lines = fmt::format(R"({{"text":"a","label":["a","b"]}}
{{"text":"b"{}}}
{{"text":"c","label":[]}}
)",
                                       missing);
        EXPECT_THAT(error(lines, sets), HasSubstr("line 2 has no label")) << missing;
        EXPECT_THAT(sound(lines, sets), ElementsAre("a|b", "")) << missing;
    }
    EXPECT_THAT(sound(R"([{"text":"a","label":"a|b"},{"text":"b","label":""},{"text":"c","label":null}])", sets),
                ElementsAre("a|b", ""));
    EXPECT_THAT(sound(column_of("['a','b']  [] ['a',nan] N/A"), sets), ElementsAre("a|b", ""));
    EXPECT_THAT(sound(column_of("['a','b']  ['b']"), sets), ElementsAre("a|b", "b"));
    EXPECT_THAT(sound(column_of(R"(c("a","b") NA character(0) a)"), sets), ElementsAre("a|b", "", "a"));
    EXPECT_THAT(sound(column_of("[1,0,1]  [0,0,0] NaN [1,null,0] [0,-100,1] [0,1,0]"), sets),
                ElementsAre("0|2", "", "1"));
    EXPECT_THAT(sound(column_of("a/b N/A a b b/a"), sets), ElementsAre("a|b", "a", "b", "a|b"));
}

TEST_F(MissingLabels, ParquetsNullsAreNoEmptyLists) {
    auto options = sets;
    options.skip_bad_rows = true;
    const auto dataset = read_dataset(test::reference_folder("tables") / "special/null_lists.parquet", options);
    EXPECT_THAT(dataset.examples,
                ElementsAre(Example{"two", {}, "a|b"}, Example{"none", {}, ""}, Example{"one", {}, "b"}));
    EXPECT_THAT(dataset.known_labels, ElementsAre("a", "b"));
}

TEST_F(MissingLabels, ABlankAmongZerosIsNoZero) {
    const std::string start = "text,joy,anger\ngood film,1,0\nbad film,0,1\nplain film,0,0\n";
    for (const char* row : {"next film,,\n", "next film,1,\n", "next film,NA,NA\n", "next film,-1,0\n"}) {
        EXPECT_THAT(error(start + row, sets), HasSubstr("line 5 has no label")) << row;
        EXPECT_THAT(sound(start + row, sets), ElementsAre("joy", "anger", "")) << row;
    }
    EXPECT_THAT(sound("text,joy,anger\ngood film,1,\nbad film,,1\nplain film,,\n", sets),
                ElementsAre("joy", "anger", ""));
    EXPECT_THAT(sound(R"([{"text":"a","joy":true,"anger":false},{"text":"b","joy":false,"anger":null}])", sets),
                ElementsAre("joy"));
}

TEST_F(MissingLabels, AStrayValueCostsItsRowAndNotItsLabel) {
    const auto* table = "text,joy,anger,fear\ngood film,1,0,0\nbad film,0,1,1\npoor film,0,2,1\ndull film,0,1,0\n";
    EXPECT_THAT(error(table, sets), HasSubstr("line 4 has '2' in 'anger'"));
    EXPECT_THAT(sound(table, sets), ElementsAre("joy", "anger|fear", "anger"));
}

TEST_F(MissingLabels, AnEvaluationFileMustSayWhatTheTrainingFileDoes) {
    const auto train = read("text,joy,anger,fear\ngood film,1,0,0\nbad film,0,1,1\n", sets);
    EXPECT_THAT(error("text,joy,anger\ngood film,1,0\nbad film,0,1\n", reading_beside(train, sets)),
                HasSubstr("lacks the training file's label column 'fear'"));
    // Without the training file, "shop" would be taken as the label, since it alone has two repeating values.
    const auto moods = read("remark,mood\nwhat a day,up\nnot my day,down\nsuch a day,up\n");
    const auto eval =
        read("remark,mood,shop\nwhat a film,up,a\nwhat a book,up,b\nso it is,up,a\n", reading_beside(moods, {}));
    EXPECT_EQ(eval.label_column, "mood");
}

TEST_F(MissingLabels, AMarkerFarFromTheScoresIsNone) {
    for (const char* marker : {"-1", "-9", "-99", "-100", "-999", "-999.0", "-9999", "99", "999", "9999"}) {
        const auto cells = fmt::format("4.5 1.5 {} 4 2", marker);
        EXPECT_THAT(error(column_of(cells), numbers), AllOf(HasSubstr("line 4 has no label"), HasSubstr("--keep")));
        EXPECT_EQ(scores(cells), "4.5 1.5 4 2") << marker;
    }
    EXPECT_EQ(scores("-2.5 -999 0 3 -1"), "-2.5 0 3 -1");
    EXPECT_EQ(scores("250000 -999 180000 99000"), "250000 180000 99000");
    auto keeping = numbers;
    keeping.kept_labels = {"-999"};
    EXPECT_THAT(sound(column_of("1 -999.0 2 3"), keeping), ElementsAre("1", "-999", "2", "3"));
}

TEST_F(MissingLabels, ScoresThatOnlyLookLikeMarkersStay) {
    for (const char* cells : {"-1 0 1", "-1 -0.5 0.25 1", "-100 0 100", "-100 -35 20 80", "12 60 99 45", "5 40 300 999",
                              "-999 -1500 200"}) {
        EXPECT_EQ(scores(cells), cells);
    }
    const auto train = read(column_of("-3 -0.5 2 4"), numbers);
    EXPECT_EQ(sound(column_of("-1 2 3 4.5"), reading_beside(train, numbers)).size(), 4U);
    EXPECT_THAT(read(column_of("-1 0 1"), numbers).notes, Contains(HasSubstr(R"(--missing-label "-1")")));
}

TEST_F(MissingLabels, ThousandsAreNeverReadAsDecimals) {
    for (const char delimiter : {';', '\t'}) {
        EXPECT_THAT(error(column_of("950 1.200 875 12.500", delimiter), numbers),
                    AllOf(HasSubstr("thousands"), HasSubstr("line 3"), HasSubstr("--decimal comma")));
        EXPECT_EQ(scores("950 1.200 12.500", delimiter, "comma"), "950 1200 12500");
        EXPECT_EQ(scores("950 1.200 12.500", delimiter, "point"), "950 1.2 12.5");
        EXPECT_EQ(scores("950 1,200", delimiter, "point"), "950 1200");
        EXPECT_EQ(scores("950,5 1.200,25 3.400", delimiter), "950.5 1200.25 3400");
        EXPECT_EQ(scores("950 1,200.25 3,400", delimiter), "950 1200.25 3400");
        EXPECT_EQ(scores("0.125 1.200", delimiter), "0.125 1.2");
    }
    EXPECT_EQ(scores("950,5 1\u00A0200,25 3'400"), "950.5 1200.25 3400");
    EXPECT_EQ(scores("3.250 5.000 4"), "3.25 5 4");
}

} // namespace
} // namespace eigenscope::data
