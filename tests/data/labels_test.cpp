#include "core/base/strings.hpp"
#include "core/data/labels/label_file.hpp"
#include "core/data/labels/labels.hpp"
#include "tests/data/reading.hpp"

namespace eigenscope::data {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Cells = std::vector<std::string>;

class Labels : public Reader {
protected:
    static std::string table_of(const Cells& cells) {
        std::string table = "text\tlabel\tid\n";
        for (std::size_t row = 0; row < cells.size(); ++row) {
            table += fmt::format("row {0}\t{1}\t{0}\n", row, cells[row]);
        }
        return table;
    }

    /// Returns the classes read from a table, and checks that a bare list of the same labels gives the same classes.
    Cells classes(const Cells& cells, ReadOptions options = {}) const {
        options.skip_bad_rows = true;
        auto names = label_names(read(table_of(cells), options).examples);
        EXPECT_EQ(ordered_labels(listed(join(cells, "\n"), cells.size(), options)), names);
        return names;
    }

    Cells listed(const std::string& content, std::size_t rows, const ReadOptions& options = {}) const {
        return read_label_file(folder.write("labels", content), rows, options).labels;
    }

    std::string list_error(const std::string& content, std::size_t rows) const {
        return test::input_error_of([&] { listed(content, rows); });
    }
};

TEST_F(Labels, MarkersAreUnlabelledRows) {
    for (const char* marker : {"NA", "N/A", "n/a", "nan", "NaN", "None", "NULL", "<NA>", "#N/A", "\\N", "-", "—", "?",
                               "-1", "-1.0", "-100", "[]"}) {
        EXPECT_THAT(classes({"pos", marker, "neg", "pos"}), ElementsAre("neg", "pos")) << marker;
        EXPECT_THAT(classes({"0", "1", marker, "2", "2"}), ElementsAre("0", "1", "2")) << marker;
        EXPECT_FALSE(read(table_of({marker, marker})).labelled()) << marker;
    }
    const auto table = table_of({"yes", "-", "no", "-"});
    EXPECT_THAT(error(table), AllOf(HasSubstr("line 3 has no label in 'label', as '-' marks a missing one (2 rows)"),
                                    HasSubstr(R"(--keep-label "-")"), HasSubstr("--skip-bad-rows")));
    const auto rest = read(table, {.skip_bad_rows = true});
    EXPECT_EQ(rest.skipped, 2U);
    EXPECT_THAT(rest.examples, ElementsAre(Example{"row 0", {}, "yes"}, Example{"row 2", {}, "no"}));
    EXPECT_THAT(rest.columns.at("id"), ElementsAre("0", "2"));
}

TEST_F(Labels, WhatOnlyLooksLikeAMarkerIsAClass) {
    EXPECT_THAT(classes({"+1", "-1", "1", "−1", "1"}), ElementsAre("-1", "1"));
    EXPECT_THAT(classes({"-2", "-1", "0", "1", "2", "2"}), ElementsAre("-2", "-1", "0", "1", "2"));
    EXPECT_THAT(classes({"+", "-", "+"}), ElementsAre("+", "-"));
    EXPECT_THAT(classes({"Mild", "None", "Severe", "None"}), ElementsAre("Mild", "None", "Severe"));
    EXPECT_THAT(classes({"racism", "none", "none"}), ElementsAre("none", "racism"));
    EXPECT_THAT(classes({"EU", "NA", "AS", "NA"}), ElementsAre("AS", "EU", "NA"));
    EXPECT_THAT(read(table_of({"Mild", "None"})).notes, Contains(HasSubstr(R"(pass --missing-label "None")")));
    EXPECT_THAT(read(table_of({"-1", "1"})).notes, Not(Contains(HasSubstr("--missing-label"))));
}

TEST_F(Labels, TheUserSettlesWhatTheFileCannot) {
    const Cells three = {"-1", "0", "1", "1"};
    EXPECT_THAT(label_names(read(table_of(three)).examples), ElementsAre("-1", "0", "1"));
    EXPECT_THAT(read(table_of(three)).notes, Contains(HasSubstr(R"(--missing-label "-1")")));
    const auto list = read_label_file(folder.write("labels", join(three, "\n")), 4);
    EXPECT_THAT(list.labels, ElementsAre("", "0", "1", "1"));
    EXPECT_THAT(list.notes, Contains(HasSubstr(R"(--keep-label "-1")")));

    EXPECT_THAT(classes(three, {.missing_labels = {"-1"}}), ElementsAre("0", "1"));
    EXPECT_THAT(classes(three, {.kept_labels = {"-1"}}), ElementsAre("-1", "0", "1"));
    EXPECT_THAT(
        classes({"born_in", "NA", "nan", "Unsure", "NA"}, {.missing_labels = {"unsure"}, .kept_labels = {"NA"}}),
        ElementsAre("NA", "born_in"));
}

TEST_F(Labels, SeveralInACellAreNamedAsMultiLabel) {
    for (const char* cell : {"a|b",          "x|y",        "a;b",        "a,b",
                             "a, b",         "a,c",        "a b",        "a/b",
                             "a + b",        "[a, b]",     "['a', 'b']", "['a' 'b']",
                             R"(["a","b"])", "('a', 'b')", "{'a', 'b'}", R"(c("a", "b"))",
                             "[1 0 0]",      "[1. 0. 0.]", "[0, 1]",     "1 0 0",
                             "3,17,20",      "3, 17"}) {
        const Cells cells = {"a", "b", cell, "a"};
        EXPECT_THAT(error(table_of(cells), {.skip_bad_rows = true}), HasSubstr("is multi-label: line 4")) << cell;
        EXPECT_THAT(list_error(join(cells, "\n"), 4), HasSubstr("is multi-label: line 3")) << cell;
        EXPECT_EQ(classes(cells, {.whole_labels = true}).size(), 3U) << cell;
    }
    EXPECT_THAT(error(table_of({"3", "3,17"})), AllOf(HasSubstr("is multi-label"), Not(HasSubstr("continuous"))));
    EXPECT_THAT(error("good one\t3\nbad one\t3,17\nthat one\t3\nthis one\t5\n"), HasSubstr("is multi-label"));
    EXPECT_THAT(error(table_of({"5", "3,8", "4,2"})), HasSubstr("continuous"));
    EXPECT_THAT(error("__label__a __label__b one cat\n__label__a two dogs\n__label__b red hen\n"),
                HasSubstr("multi-label"));
}

TEST_F(Labels, AListOfOneIsAPlainLabelAndANameMayHoldAComma) {
    EXPECT_THAT(classes({"a", "['a']", R"(["A"])", "[a]", "('b',)", R"(["\u00e9"])", "[3]", "3", "a"}),
                ElementsAre("3", "a", "b", "é"));
    const Cells names = {"(other)",    "Arts, Culture", "Cause-Effect(e1,e2)", "Cause-Effect(e2,e1)", "Sci/Tech", "Yes",
                         "Yes, often", "positive",      "very positive"};
    auto twice = names;
    twice.insert(twice.end(), names.begin(), names.end());
    EXPECT_EQ(classes(twice), names);
}

TEST_F(Labels, NumbersAreOrderedByValue) {
    EXPECT_THAT(classes({"10", "2", "0", "1", "-3", "2"}), ElementsAre("-3", "0", "1", "2", "10"));
    EXPECT_THAT(classes({"10", "2", "other", "2"}), ElementsAre("10", "2", "other"));
}

TEST_F(Labels, ClassesBeyondTheLimitAreRefused) {
    Cells cells;
    while (cells.size() < 10'000) {
        cells.push_back(std::to_string(cells.size()));
    }
    EXPECT_EQ(label_names(read(table_of(cells)).examples), cells);
    cells.emplace_back("10000");
    EXPECT_THAT(error(table_of(cells)), HasSubstr("than the limit of 10000"));
}

TEST_F(Labels, AFileOfLabelsReadsTheSameInEveryForm) {
    using namespace std::string_literals;
    for (const auto& content :
         {"no\nyes\nno\nno\n"s, "\uFEFFno\r\nyes\r\nno\r\nno\r\n \r\n\r\n"s, "No\nyes\nno \nno"s,
          "label\nno\nyes\nno\nno\n"s, "y\nno\nyes\nno\nno\n"s, "\"x\"\n\"no\"\n\"yes\"\n\"no\"\n\"no\"\n"s,
          ",0\n0,no\n1,yes\n2,no\n3,no\n"s, "no\n\nyes\n\nno\n\nno\n"s, "text\tlabel\na b\tno\nc\tyes\nd\tno\ne\tno\n"s,
          "id;Klasse\n1;no\n2;yes\n3;no\n4;no\n"s, "word\tgroup\ncat\tno\ndog\tyes\nhen\tno\ncow\tno\n"s,
          R"(["no", "yes", "no", "no"])"s,
          "{\"label\": \"no\"}\n{\"label\": \"yes\"}\n{\"label\": \"no\"}\n{\"label\": \"no\"}\n"s,
          "\xFF\xFEn\0o\0\n\0y\0e\0s\0\n\0n\0o\0\n\0n\0o\0"s}) {
        EXPECT_THAT(listed(content, 4), ElementsAre("no", "yes", "no", "no")) << content;
    }
    EXPECT_THAT(listed("[0, 1, null]", 3), ElementsAre("0", "1", ""));
    EXPECT_THAT(listed("1 star\n2 stars\n1 star\n", 3), ElementsAre("1 star", "2 stars", "1 star"));
    EXPECT_THAT(listed("a\nb\nc\nd\ne\nf\ng\nh\ni\n", 9), IsEmpty());
}

TEST_F(Labels, NoLabelMovesToAnotherRow) {
    EXPECT_THAT(listed("\na\n\nb\n\n", 5), ElementsAre("", "a", "", "b", ""));
    EXPECT_THAT(listed("label\na\n\nb\n", 3), ElementsAre("a", "", "b"));
    EXPECT_THAT(listed("text,label\nx,a\ny,\nz,b\n", 3), ElementsAre("a", "", "b"));
    EXPECT_THAT(list_error("a\n", 3), HasSubstr("1 label, but the embeddings have 3 rows"));
    EXPECT_THAT(list_error("a\nb\na\nb\n", 3), HasSubstr("4 labels, but"));
    EXPECT_THAT(list_error("label\na\nb\n", 3), HasSubstr("2 labels, but"));
    EXPECT_THAT(list_error("0\n1\n0\n1\n", 3), HasSubstr("--header yes"));
    EXPECT_THAT(listed("0\n1\n0\n1\n", 3, {.header = true}), ElementsAre("1", "0", "1"));
    EXPECT_THAT(list_error("0.5\n1\n1\n", 3), HasSubstr("continuous"));
}

} // namespace
} // namespace eigenscope::data
