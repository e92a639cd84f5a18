#include "core/data/formats/encoding.hpp"
#include "core/data/labels/labels.hpp"
#include "tests/data/reading.hpp"

namespace eigenscope::data {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Reader, AStrayZeroByteIsRefusedWhereverItLies) {
    for (const std::string clean :
         {"text,label\ngood film,a\nbad film,b\n", "text,label\ngood film,a\nbad films,b\n"}) {
        for (std::size_t position = 0; position < clean.size(); ++position) {
            EXPECT_THAT(error(std::string(clean).insert(position, 1, '\0')), testing::HasSubstr("zero byte"))
                << position;
        }
    }
}

TEST_F(Reader, ReportsABadRowByFileAndLine) {
    const std::string start = "text,label\n\"two\nlines\",a\n\n";
    EXPECT_THAT(error(start + "one, two,b\n"), HasSubstr("rows.txt: line 5 has 3 cells where the header has 2"));
    EXPECT_THAT(error(start + "alone\n"), HasSubstr("line 5 has 1 cell"));
    EXPECT_THAT(error(start + "\"open,b\nnext,a\n"), HasSubstr("line 5 opens a quote"));
    EXPECT_THAT(error(start + "\"so\" he said,b\n"), HasSubstr("line 5 has text after a closing quote"));
    EXPECT_THAT(error(start + " ,b\n"), HasSubstr("line 5 has no text in 'text'"));
    EXPECT_THAT(error(start + "words,\n"), HasSubstr("line 5 has no label"));
    EXPECT_THAT(error(start + "text,label\n"), HasSubstr("line 5 repeats the header"));
    EXPECT_THAT(error(start + "déjà été à Nîmes où ça gèle très tôt à Noël,a\ncaf\xE9,b\n"),
                HasSubstr("line 6 is not UTF-8"));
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

std::string reviews(char delimiter = ',', const char* first = "good", const char* second = "bad") {
    std::string rows;
    for (int row = 0; row < 12; ++row) {
        rows +=
            fmt::format("I thought that film {} was as it was{}{}\n", row, delimiter, row % 2 == 0 ? first : second);
    }
    return rows;
}

TEST_F(Reader, FindsTheHeaderBelowATitleOfSeveralCells) {
    for (const auto& rows : {reviews(), reviews(',', "1", "0")}) {
        for (const char* title : {"Customer reviews,\nExported 2024-03-01,by the shop\n,\n", "Shop,North\n",
                                  "Year,2024\nMade by,Sam\n", "Reviews of the whole year,all shops,\n\n"}) {
            const auto dataset = read(title + ("Comment body,Mood\n" + rows));
            EXPECT_EQ(dataset.examples, read(rows).examples) << title;
            EXPECT_EQ(dataset.label_column, "Mood") << title;
        }
    }
    const auto survey = "Shop,North\n\nWhat did you think of it?,Mood\n" + reviews();
    EXPECT_THAT(error(survey), HasSubstr("could be a header or data"));
    EXPECT_EQ(read(survey, {.header = true}).examples.size(), 12U);
    EXPECT_EQ(read("Satz,Art\nthe one row of its class,rare\n" + reviews()).examples.size(), 13U);
    EXPECT_EQ(read("Satz,Art\nwow,good\n" + reviews()).examples.size(), 13U);
}

TEST_F(Reader, LeavesOutTheNumbersThatPandasGivesColumns) {
    const auto rows = reviews(',', "1", "0");
    EXPECT_EQ(read("0,1\n" + rows).examples, read(rows).examples);
    EXPECT_EQ(read("0,1\n" + rows, {.text = {"1"}, .label = "2"}).examples, read(rows).examples);
    EXPECT_EQ(read("0\t1\n" + reviews('\t')).examples, read(reviews()).examples);
    EXPECT_EQ(read("0,1\n" + rows, {.header = false}).examples.size(), 13U);
    const auto two = read("a b,x\nc d,y\n", {.header = false}).examples;
    EXPECT_EQ(read(",0,1\n0,a b,x\n1,c d,y\n", {.label = "3"}).examples, two);
    EXPECT_EQ(read(R"({"columns": [0, 1], "data": [["a b", "x"], ["c d", "y"]]})").examples, two);
    EXPECT_THAT(read("0\n\"a, b\"\nc d\n").examples, ElementsAre(Example{"a, b"}, Example{"c d"}));
    EXPECT_THAT(error(R"({"columns": ["text", "label"], "data": [["a", "x"], ["b"]]})"), HasSubstr("1 cell for 2"));
}

TEST_F(Reader, ReadsRsTablesWithoutQuotesAndWithNumbers) {
    const auto clean = read("text,label\na b,1\nc d,0\n").examples;
    EXPECT_EQ(read("text\tlabel\n1\ta b\t1\n2\tc d\t0\n").examples, clean);
    EXPECT_EQ(read("\"Satz\" \"Art\"\n\"first\" \"a b\" 1\n\"second\" \"c d\" 0\n").examples, clean);
    EXPECT_EQ(read("\"\";\"text\";\"label\"\n\"1\";\"a b\";1\n\"2\";\"c d\";0\n").examples, clean);
    EXPECT_THAT(error("\"text\" \"label\"\n\"1\" \"a b\" 1\n\"2\" \"c d\" NA\n"), HasSubstr("line 3 has no label"));
}

TEST_F(Reader, OneColumnOfACsvLosesItsQuotes) {
    EXPECT_THAT(read("text\n\"two\nlines\"\n\"plain\"\n\"\"\na 5\" nail\n").examples,
                ElementsAre(Example{"two\nlines"}, Example{"plain"}, Example{"a 5\" nail"}));
    EXPECT_THAT(read("\"two\nlines\"\nand more\n").examples, ElementsAre(Example{"two\nlines"}, Example{"and more"}));
    EXPECT_EQ(read("\"Hello\"\nshe said \"no\" to it\nthe end\n").examples[0].text, "\"Hello\"");
}

TEST_F(Reader, AShortOrGappyColumnIsNoSecondText) {
    const auto texts_beside = [&](const char* even, const char* odd) {
        std::string table = "Other,OriginalTweet,Sentiment\n";
        for (int row = 0; row < 12; ++row) {
            table += fmt::format("\"{}\",I thought that the film was good when I tried it on day {},{}\n",
                                 fmt::format(fmt::runtime(row % 2 == 0 ? even : odd), row), row, row % 2);
        }
        return read(table).text_columns;
    };
    EXPECT_THAT(texts_beside("North Town {}, Westland", ""), ElementsAre("OriginalTweet"));
    EXPECT_THAT(texts_beside("North Town {}, Westland", "Old Port {}"), ElementsAre("OriginalTweet"));
    EXPECT_THAT(texts_beside("Tue Feb {} 11:35:52 PDT 2009", "Wed Feb {} 10:00:00 PDT 2009"),
                ElementsAre("OriginalTweet"));
    EXPECT_THAT(texts_beside("a long remark that only every other one of the rows has got, number {}", ""),
                ElementsAre("OriginalTweet"));
    EXPECT_THAT(texts_beside("the film was good on day {}", "it was no good on day {}"),
                ElementsAre("Other", "OriginalTweet"));
}

TEST_F(Reader, ReadsWindows1252InWhichARowLooksLikeUtf8) {
    const std::string table = "text,label\nwin \xA3"
                              "50 today,spam\nclaim \xA3"
                              "20 now,spam\nthe CAF\xC9\x92s door,ham\n";
    EXPECT_THAT(read(table).examples,
                ElementsAre(Example{"win £50 today", {}, "spam"}, Example{"claim £20 now", {}, "spam"},
                            Example{"the CAFÉ’s door", {}, "ham"}));
    // ICU's detector looks at the first 8 kB for the bytes that tell Windows-1252 from Latin-1.
    std::string late = "text,label\n";
    while (late.size() < 20'000) {
        late += reviews();
    }
    EXPECT_EQ(read(late + "it\x92s over,bad\n").examples.back().text, "it’s over");
    EXPECT_EQ(read(late + "un café,bad\n").examples.back().text, "un café");
}

TEST_F(Reader, TakesAStatedEncodingAndNamesTheFlag) {
    EXPECT_EQ(read("text,label\ncaf\x8E,a\n", {.encoding = "macintosh"}).examples[0].text, "café");
    EXPECT_EQ(read("text,label\ncafé,a\n", {.encoding = "cp1252"}).examples[0].text, "cafÃ©");
    EXPECT_THAT(error("text,label\na,b\n\x81 ,a\n", {.encoding = "gbk"}),
                AllOf(HasSubstr("line 3 is not valid gbk"), HasSubstr("--encoding")));
    EXPECT_THAT(error("text,label\na,b\n", {.encoding = "klingon"}), HasSubstr("'klingon' is not a known encoding"));
    const std::string mixed = "text,label\ndéjà été à Nîmes où ça gèle très tôt à Noël,a\ncaf\xE9,b\n";
    EXPECT_THAT(error(mixed), HasSubstr("--encoding"));
    EXPECT_THAT(read(mixed, {.skip_bad_rows = true}).examples,
                ElementsAre(Example{"déjà été à Nîmes où ça gèle très tôt à Noël", {}, "a"}));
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

    const auto slips = read("text,label\na,yes\nb,yes\nc,Yes.\nd,2.000e+00\ne,2\nf,Total\n");
    EXPECT_THAT(label_names(slips.examples), ElementsAre("2", "Total", "yes"));
    EXPECT_THAT(slips.notes, Contains("1 class has only one row: 'Total'."));

    const std::vector<std::string> names = {"no", "yes"};
    EXPECT_THAT(label_indices(std::vector<Example>{{"a", {}, "YES"}, {"b"}}, names, "dev"), ElementsAre(1, -1));
    EXPECT_THAT(test::input_error_of([&] { label_indices(dataset.examples, names, "dev"); }),
                HasSubstr("dev has the label 'Not sure'"));
}

TEST_F(Reader, RefusesLabelsThatAreNotClasses) {
    EXPECT_THAT(error("text\tscore\na\t5.000\nb\t3.800\n", {.skip_bad_rows = true}),
                AllOf(HasSubstr("continuous"), HasSubstr("line 3")));
    EXPECT_THAT(error("text;label\na;0,25\n"), HasSubstr("continuous"));
    EXPECT_THAT(error(R"({"text": "a", "label": ["x", "y"]})"), HasSubstr("--kind multi-label"));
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

TEST_F(Reader, HoldsNoMoreRowsAndSideColumnsThanItsLimits) {
    const auto repeated = [](std::string text, std::string_view row, std::size_t count) {
        for (std::size_t index = 0; index < count; ++index) {
            text += row;
        }
        return text;
    };
    EXPECT_THAT(error(repeated("text,label\n", "a,b\n", 10'000'001)), HasSubstr("more rows than the limit"));
    EXPECT_THAT(error(repeated("", "[1]\n", 10'000'001)), HasSubstr("more rows than the limit"));
    EXPECT_EQ(read(repeated("text,label\na,b\n", "\n", 10'000'001)).examples.size(), 1U);

    std::string header = "text,label";
    for (int column = 0; column < 900; ++column) {
        header += fmt::format(",c{}", column);
    }
    const auto wide = read(repeated(header + '\n', "a,b" + std::string(900, ',') + '\n', 20'000), {.keep = {"c899"}});
    EXPECT_EQ(wide.columns.size(), 501U);
    EXPECT_TRUE(wide.columns.contains("c899"));
}

TEST(Texts, MarksInAnyOrderAreOneText) {
    // By Unicode's canonical order, a mark below comes before one above, and marks above keep their order.
    std::string mixed = "x";
    std::string below;
    std::string above;
    for (int pair = 0; pair < 100'000; ++pair) {
        mixed += "\u0301\u0316\u0300";
        below += "\u0316";
        above += "\u0301\u0300";
    }
    EXPECT_TRUE(folded(mixed) == "x" + below + above);
    EXPECT_EQ(folded("E\u0301\uFB01\u00AD\u1112\u1161"), "\u00E9fi\uD558");
}

TEST_F(Reader, RefusesWhatIsBeyondItsLimits) {
    std::string keys = R"({"text": "a"}
{"text": "b")";
    for (int key = 0; key < 1000; ++key) {
        keys += fmt::format(R"(, "{}": {{}})", key);
    }
    EXPECT_THAT(error(keys + '}'), HasSubstr("line 2 has more keys than the limit"));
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
