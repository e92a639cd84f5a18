#include "core/data/labels.hpp"
#include "core/data/reader.hpp"
#include "tests/data/printing.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

namespace eigenscope::data {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class Reader : public testing::Test {
protected:
    Dataset read(std::string_view content, const ReadOptions& options = {}) const {
        return read_dataset(folder.write("rows.txt", content), options);
    }

    std::string error(std::string_view content, const ReadOptions& options = {}) const {
        return test::input_error_of([&] { read(content, options); });
    }

    test::ScratchFolder folder;
};

TEST_F(Reader, ReportsABadRowByFileAndLine) {
    const std::string start = "text,label\n\"two\nlines\",a\n\n";
    EXPECT_THAT(error(start + "one, two,b\n"), HasSubstr("rows.txt: line 5 has 3 cells where the header has 2"));
    EXPECT_THAT(error(start + "alone\n"), HasSubstr("line 5 has 1 cell"));
    EXPECT_THAT(error(start + "\"open,b\nnext,a\n"), HasSubstr("line 5 opens a quote"));
    EXPECT_THAT(error(start + "\"so\" he said,b\n"), HasSubstr("line 5 has text after a closing quote"));
    EXPECT_THAT(error(start + " ,b\n"), HasSubstr("line 5 has no text in 'text'"));
    EXPECT_THAT(error(start + "words,\n"), HasSubstr("line 5 has no label"));
    EXPECT_THAT(error(start + "text,label\n"), HasSubstr("line 5 repeats the header"));
    EXPECT_THAT(error(start + "café,a\ncaf\xE9,b\n"), HasSubstr("line 6 is not UTF-8"));
    EXPECT_THAT(error("{\"text\": \"a\"}\n\n{\"text\": oops}\n{\"text\": \"b\"}"),
                HasSubstr("line 3 is not valid JSON"));
    EXPECT_THAT(error("[\n{\"text\": \"a\"},\n{\"txet\": \"b\"}\n]"), HasSubstr("line 3 has no text"));
    EXPECT_THAT(error(R"([{"text": "a"}, 7])"), HasSubstr("line 1, row 2, is not a JSON object"));
    EXPECT_THAT(error("[\n{\"text\": \"a\"},\n{\"text\": \"b"), HasSubstr("line 3 is not valid JSON"));
    EXPECT_THAT(error(R"({"text": ["a", "b"], "label": [1]})"), HasSubstr("has 1 value where"));
}

TEST_F(Reader, SkipsOnlyWhenAskedAndCounts) {
    const auto dataset = read("id,text,label\n1,good,a\n2,\"open,b\n3,fine,b\n4,,a\n", {.skip_bad_rows = true});
    EXPECT_THAT(dataset.examples, ElementsAre(Example{"good", {}, "a"}, Example{"fine", {}, "b"}));
    EXPECT_THAT(dataset.columns.at("id"), ElementsAre("1", "3"));
    EXPECT_EQ(dataset.skipped, 2U);
    EXPECT_THAT(dataset.notes, Contains(HasSubstr("Skipped 2 bad rows. The first: line 3")));
    EXPECT_THAT(error("text,label\n,a\n", {.skip_bad_rows = true}), HasSubstr("none of its rows"));
}

TEST_F(Reader, NeverJoinsTsvLinesThatStandAlone) {
    const std::string table = "text\tlabel\n\"It began\ta\nin the middle\tb\nand ended\"\ta\n";
    EXPECT_EQ(read(table).examples.size(), 3U);
    EXPECT_EQ(read(table, {.quoted = true}).examples.size(), 1U);
    EXPECT_EQ(read("text\tlabel\n\"Hello\"\ta\nplain\tb\n").examples[0].text, "\"Hello\"");
}

TEST_F(Reader, TellsAHeaderFromData) {
    const std::string rows = "how are you,question\nI am fine,answer\nwho is it,question\nit is me,answer\n";
    EXPECT_EQ(read(rows).examples.size(), 4U);
    EXPECT_EQ(read(rows, {.header = true}).examples.size(), 3U);
    const auto named = read("Satz,Art\n" + rows);
    EXPECT_EQ(named.examples, read(rows).examples);
    EXPECT_EQ(named.label_column, "Art");
    EXPECT_THAT(named.notes, Contains(HasSubstr("taken as the header")));
    EXPECT_EQ(read("Eine Umfrage\n\nSatz,Art\n" + rows).examples, named.examples);
    EXPECT_EQ(read("Review, March\ntext,label\n" + rows).examples, named.examples);
    EXPECT_THAT(error("What did you think?,Art\n" + rows), HasSubstr("could be a header or data"));
    EXPECT_EQ(read("so so\t0\nnice, quality, cheap\t1\nnot good\t0\nthe best\t1\n").examples.size(), 4U);
    EXPECT_THAT(error("stray line\n" + rows), HasSubstr("line 1 has 1 cell"));
}

TEST_F(Reader, ReadsFilesTypedByHand) {
    const auto clean = read("text,label\n\"a, b\",x\nc d,y\n").examples;
    EXPECT_EQ(read("Label , Text\nx , \"a, b\"\ny , c d").examples, clean);
    EXPECT_EQ(read(",text,label,,\n0,\"a, b\",x\n1,c d,y,,,\n").examples, clean);
    EXPECT_EQ(read("x, \"a, b\"\ny, c d\n").examples, clean);
    EXPECT_EQ(read("sep=;\nx;a, b\ny;c d\n").examples, clean);
    EXPECT_EQ(read("```csv\ntext,label\n\"a, b\",x\nc d,y\n```\n").examples, clean);
    EXPECT_THAT(error("// rows\n[{\"text\": \"\"}]"), HasSubstr("line 2 has no text"));
    EXPECT_THAT(read("__label__x a, b\n__label__y c d\n__label__x e").examples, Contains(clean[0]));
    EXPECT_THAT(read("text\nWell, yes\nNo, thanks\n").examples,
                ElementsAre(Example{"Well, yes"}, Example{"No, thanks"}));
}

TEST_F(Reader, AsksWhereTheColumnsAreAmbiguous) {
    const std::string table = "a,b,c,kind,tone\none x,two x,six x,p,u\none y,two y,six y,q,u\none z,two z,six z,p,v\n";
    EXPECT_THAT(error(table, {.header = true}), HasSubstr("the text could be 'a' or 'b' or 'c'"));
    EXPECT_THAT(error(table, {.text = {"a"}}), HasSubstr("the label could be 'kind' or 'tone'"));
    EXPECT_THAT(error(table, {.text = {"a"}, .label = "knd"}), HasSubstr("did you mean 'kind'"));
    EXPECT_THAT(error(table, {.text = {"a"}, .label = "a"}), HasSubstr("both text and label"));
    EXPECT_THAT(error("text,label,label\na,b,c\n"), HasSubstr("'label' (column 2) or 'label' (column 3)"));

    const auto dataset = read(table, {.text = {"a+b", "3"}, .label = "Tone", .keep = {"C"}});
    EXPECT_EQ(dataset.examples[2], (Example{"one z two z", "six z", "v"}));
    EXPECT_THAT(dataset.columns.at("C"), ElementsAre("six x", "six y", "six z"));

    const auto preview = preview_dataset(folder / "rows.txt", {.header = true}, 2);
    EXPECT_THAT(preview.column_names, ElementsAre("a", "b", "c", "kind", "tone"));
    EXPECT_EQ(preview.rows.size(), 2U);
    EXPECT_THAT(preview.problem, HasSubstr("the text could be"));
}

TEST_F(Reader, FindsTheLabelInALargeFileSortedByClass) {
    std::string table;
    for (int row = 0; row < 60'000; ++row) {
        table += fmt::format("{:<80}\t{}\n", fmt::format("sentence number {}", row), row < 59'000 ? "usual" : "rare");
    }
    EXPECT_THAT(label_names(read(table).examples), ElementsAre("rare", "usual"));
    EXPECT_EQ(preview_dataset(folder / "rows.txt").label_column, "2");
    EXPECT_EQ(preview_dataset(folder.write("named", "text\tlabel\n" + table)).rows.size(), 20U);
}

TEST_F(Reader, UnifiesTheSpellingsOfALabelAndSaysSo) {
    const auto dataset =
        read("text,label\na,Not sure\nb, not_sure\nc,Not sure\u00A0\nd,ÉTÉ\ne,été\nf,1.0\ng,007\nh,7\n");
    EXPECT_THAT(label_names(dataset.examples), ElementsAre("007", "1", "7", "Not sure", "été"));
    EXPECT_THAT(dataset.notes, Contains("Read the label 'not_sure' as 'Not sure' in 1 row."));

    const auto slips = read("text,label\na,yes\nb,yes\nc,Yes.\nd,2.000e+00\ne,2\nf,#N/A\n");
    EXPECT_THAT(label_names(slips.examples), ElementsAre("#N/A", "2", "yes"));
    EXPECT_THAT(slips.notes, Contains("1 class has only one row: '#N/A'."));

    const std::vector<std::string> names = {"no", "yes"};
    EXPECT_THAT(label_indices(std::vector<Example>{{"a", {}, "YES"}, {"b"}}, names, "dev"), ElementsAre(1, -1));
    EXPECT_THAT(test::input_error_of([&] { label_indices(dataset.examples, names, "dev"); }),
                HasSubstr("dev has the label '007'"));
}

TEST_F(Reader, RefusesLabelsThatAreNotClasses) {
    EXPECT_THAT(error("text\tscore\na\t5.000\nb\t3.800\n", {.skip_bad_rows = true}),
                AllOf(HasSubstr("continuous"), HasSubstr("line 3")));
    EXPECT_THAT(error("text;label\na;0,25\n"), HasSubstr("continuous"));
    EXPECT_THAT(error(R"({"text": "a", "label": ["x", "y"]})"), HasSubstr("one label a row"));
    EXPECT_FALSE(read("text,score\na,0.5\n", {.ignore_labels = true}).labelled());
}

TEST_F(Reader, KeepsShortColumnsAlignedWhenKeysVary) {
    const auto dataset = read(fmt::format("{}\n{}\n", R"({"text": "a", "label": true, "p": NaN})",
                                          R"({"label": false, "text": "NaN", "meta": {"genre": "x"}, "tree": ")" +
                                              std::string(65, '(') + "\"}"));
    EXPECT_THAT(dataset.examples, ElementsAre(Example{"a", {}, "true"}, Example{"NaN", {}, "false"}));
    EXPECT_THAT(dataset.columns.at("meta.genre"), ElementsAre("", "x"));
    EXPECT_FALSE(dataset.columns.contains("tree"));
}

TEST_F(Reader, RefusesWhatIsBeyondItsLimits) {
    EXPECT_THAT(error("text,label\na,b\n" + std::string(1'000'001, 'x') + ",b\n"),
                HasSubstr("line 3 is longer than the limit of 1.0 MB"));
    EXPECT_THAT(error("{\"text\": " + std::string(100'000, '[')), HasSubstr("deeper than the limit of 64"));
    EXPECT_THAT(error("text,label" + std::string(1000, ',') + "\na,b\n"), HasSubstr("the limit is 1000"));
    EXPECT_THAT(error(""), HasSubstr("has no rows"));
    EXPECT_THAT(error("text,label\n"), HasSubstr("has no rows"));
    EXPECT_THAT(error("<!DOCTYPE html>\n<html>"), HasSubstr("web page"));
    resize_file(folder / "rows.txt", 2'000'000'001);
    EXPECT_THAT(test::input_error_of([&] { read_dataset(folder / "rows.txt"); }), HasSubstr("limit of 2.0 GB"));
}

} // namespace
} // namespace eigenscope::data
