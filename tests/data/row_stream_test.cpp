#include "core/base/strings.hpp"
#include "core/data/row_stream.hpp"
#include "tests/data/reading.hpp"

#include <fmt/format.h>

namespace eigenscope::data {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class RowStreams : public Reader {
protected:
    /// Returns a file that is longer than two parts, with `line(index, filler)` for each row.
    static std::string long_file(std::string content, const std::function<std::string(int, const std::string&)>& line) {
        for (int index = 0; index < rows; ++index) {
            content += line(index, std::string(900 + index % 97, 'x'));
        }
        return content;
    }

    void expect_as_if_read_whole(const std::string& content, const std::vector<std::string>& columns) const {
        const auto whole = read(content, {.text = {"text"}, .ignore_labels = true}).examples;
        ASSERT_EQ(whole.size(), rows);
        RowStream stream(folder / "rows.txt", {}, {"text"}, {});
        EXPECT_EQ(stream.rows(), rows);
        EXPECT_EQ(stream.column_names(), columns);
        std::vector<Example> streamed;
        stream.read(1000, [&](const RowStream::Batch& batch) {
            EXPECT_LE(batch.examples.size(), 1000U);
            EXPECT_EQ(batch.rows.back().values.size(), columns.size());
            EXPECT_EQ(batch.rows.front().values.front(), std::to_string(streamed.size()));
            std::ranges::copy(batch.examples, std::back_inserter(streamed));
        });
        EXPECT_TRUE(streamed == whole);
    }

    /// Each row's cells, with bars between them.
    std::vector<std::string> rows_of(const std::string& content, const ReadOptions& options = {}) const {
        std::vector<std::string> found;
        RowStream(folder.write("rows.txt", content), options, {"remark"}, {}).read(2, [&](const auto& batch) {
            EXPECT_EQ(std::ranges::count(batch.rows, true, &RowStream::Cells::has_text), batch.examples.size());
            std::ranges::for_each(batch.rows, [&](const auto& row) { found.push_back(join(row.values, "|")); });
        });
        return found;
    }

    static constexpr int rows = 9500;
};

TEST_F(RowStreams, CellsWithLineBreaksSurviveTheCuts) {
    const auto line = [](int index, const std::string& filler) {
        return fmt::format("{},\"a \"\"b\"\"\r\n{}\r\nend\"\r\n", index, filler);
    };
    expect_as_if_read_whole(long_file("id,text\r\n", line), {"id", "text"});
}

TEST_F(RowStreams, AKeyThatFirstComesLateIsAColumnToo) {
    const auto line = [](int index, const std::string& filler) {
        return fmt::format("{{\"id\":{},\"text\":\"é {}\"{}}}\n", index, filler,
                           index == rows - 1 ? ",\"late\":1" : "");
    };
    const auto content = long_file("", line);
    expect_as_if_read_whole(content, {"id", "text", "late"});
    const auto damaged = folder.write("damaged", content + "{\"id\":\n");
    EXPECT_THAT(test::input_error_of([&] { RowStream(damaged, {}, {}, {}); }),
                HasSubstr("line 9501 is not valid JSON"));
    EXPECT_EQ(RowStream(damaged, {.skip_bad_rows = true}, {}, {}).rows(), rows);
}

TEST_F(RowStreams, ABatchOfLongRowsEndsAtFourMegabytes) {
    std::string content = "id\ttext\n";
    for (int index = 0; index < 100; ++index) {
        content += fmt::format("{}\tso {}\n", index, std::string(100'000, 'x'));
    }
    std::vector<std::size_t> sizes;
    RowStream(folder.write("rows.txt", content), {}, {"text"}, {}).read(4096, [&](const RowStream::Batch& batch) {
        sizes.push_back(batch.examples.size());
    });
    EXPECT_THAT(sizes, ElementsAre(42, 42, 16));
}

TEST_F(RowStreams, ARowWithoutATextKeepsItsPlace) {
    EXPECT_THAT(rows_of("text\n\"\"\ngood film\n\"\"\nbad film\n\"\"\n"),
                ElementsAre("", "good film", "", "bad film", ""));
    EXPECT_THAT(rows_of("text\r\ngood film\r\n\r\n\r\nbad film\r\n\r\n"), ElementsAre("good film", "", "", "bad film"));
    EXPECT_THAT(rows_of("id,text\n1,good film\n2,\n,\n\n4,bad film\n,\n"),
                ElementsAre("1|good film", "2|", "|", "4|bad film"));
    EXPECT_THAT(rows_of("{\"text\":\"good\"}\n{\"text\":null}\n"), ElementsAre("good", ""));
    EXPECT_THAT(rows_of("text\ngood film\n\"\"\nbad film\n", {.skip_bad_rows = true}),
                ElementsAre("good film", "bad film"));
    EXPECT_THAT(test::input_error_of([&] { rows_of("id,text\n1,\n2,\n", {.text = {"text"}}); }), HasSubstr("text"));
}

TEST_F(RowStreams, ASingleColumnIsHeadedByTheNameOfTheRunsText) {
    EXPECT_THAT(rows_of("remark\ngood film\nbad film\n"), ElementsAre("good film", "bad film"));
    EXPECT_THAT(rows_of("good film\nbad film\n"), ElementsAre("good film", "bad film"));
}

TEST_F(RowStreams, ATrailingSeparatorMakesNoColumn) {
    EXPECT_THAT(rows_of("text,\ngood film,\n\"bad, sad\",\n"), ElementsAre("good film", "bad, sad"));
    EXPECT_THAT(rows_of("id,text\n1,good film,\n2,bad film,\n"), ElementsAre("1|good film", "2|bad film"));
    EXPECT_THAT(rows_of("id,text,\n1,good film,\n2,bad film,\n"), ElementsAre("1|good film", "2|bad film"));
    EXPECT_THAT(rows_of("id\ttext\t\n1\tgood film\t\n2\tbad film\t\n"), ElementsAre("1|good film", "2|bad film"));
    EXPECT_THAT(rows_of("id,text,\n1,good film,\n2,bad film,x\n"), ElementsAre("1|good film|", "2|bad film|x"));
    EXPECT_THAT(rows_of("id,text,seen\n1,good film,\n2,bad film,\n"), ElementsAre("1|good film|", "2|bad film|"));
}

TEST_F(RowStreams, QuotesThatFirstComeLateAreReadAsInAShortFile) {
    const auto line = [](int /*index*/, const std::string& filler) { return "so " + filler + '\n'; };
    const auto found = rows_of(long_file("text\n", line) + "\"two\nlines\"\n\"bad, awful\"\n");
    ASSERT_EQ(found.size(), rows + 2);
    EXPECT_THAT(std::span(found).last(2), ElementsAre("two\nlines", "bad, awful"));
    const auto tabbed = [](int index, const std::string& filler) {
        return fmt::format("{}\t{}\n", index, index == rows - 1 ? "\"a\tb\"" : "so " + filler);
    };
    expect_as_if_read_whole(long_file("id\ttext\n", tabbed), {"id", "text"});
}

TEST_F(RowStreams, ASingleColumnsLineBreaksSurviveTheCuts) {
    const auto line = [](int /*index*/, const std::string& filler) { return "\"so\nit\nis\n" + filler + "\"\n"; };
    EXPECT_EQ(rows_of(long_file("text\n", line)).size(), rows);
}

TEST_F(RowStreams, OnlyAStartIsHeld) {
    const auto line = [](int index, const std::string& filler) { return fmt::format("{}\tso {}\n", index, filler); };
    const auto content = long_file("id\ttext\n", line);
    const auto table = open_table_in_parts(folder.write("rows.txt", content), {});
    folder.write("rows.txt", content + "9500\tadded later\n");
    std::string last;
    table->scan([&](const Row& row) {
        last = row.cell(1);
        return true;
    });
    EXPECT_EQ(last, "added later");
}

} // namespace
} // namespace eigenscope::data
