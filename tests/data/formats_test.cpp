// Reads files that other programs wrote, and compares the rows with what Python reads from them.
#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/data/reader.hpp"
#include "tests/data/printing.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <array>
#include <fstream>

namespace eigenscope::data {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::filesystem::path written(const std::string& name) {
    return test::reference_folder("tables") / name;
}

std::vector<Example> expected_rows(const std::string& name) {
    const auto optional = [](const nlohmann::json& value) {
        return value.is_null() ? std::nullopt : std::optional(value.get<std::string>());
    };
    std::vector<Example> examples;
    for (const auto& row : nlohmann::json::parse(read_file(written(name)))) {
        examples.push_back({.text = row[0], .text_pair = optional(row[1]), .label = optional(row[2])});
    }
    return examples;
}

/// Writes without a sync, which would slow down thousands of trials.
Dataset read_bytes(const test::ScratchFolder& folder, const std::string& bytes) {
    std::filesystem::remove(folder / "trial");
    std::ofstream(folder / "trial", std::ios::binary) << bytes;
    return read_dataset(folder / "trial");
}

std::string error_reading(const std::string& name) {
    return test::input_error_of([&] { read_dataset(written("special/" + name)); });
}

TEST(Formats, OneTableReadsTheSameInEveryFormWithoutAnExtension) {
    std::size_t forms = 0;
    for (const auto& entry : std::filesystem::directory_iterator(written("same"))) {
        EXPECT_EQ(read_dataset(entry.path()).examples, expected_rows("same.json")) << entry.path();
        ++forms;
    }
    EXPECT_EQ(forms, 41U);
    EXPECT_EQ(read_dataset(written("same/gzip_in_zip")).format, "CSV in gzip in zip");
    EXPECT_THAT(read_dataset(written("same/csv_cp1252")).notes, Contains(HasSubstr("Windows-1252")));
    EXPECT_THAT(read_dataset(written("same/title")).notes, Contains(HasSubstr("Reviews of 2024")));
}

TEST(Formats, ParquetUsesItsStoredClassNamesAndReportsNulls) {
    const auto named = read_dataset(written("special/named.parquet"));
    EXPECT_THAT(named.examples, ElementsAre(Example{"a", {}, "good"}, Example{"b", {}, "bad"}));
    EXPECT_THAT(named.columns.at("p"), ElementsAre("0.5", ""));
    EXPECT_FALSE(read_dataset(written("special/unlabelled.parquet")).labelled());
    EXPECT_THAT(error_reading("null.parquet"), HasSubstr("row 2 has no text"));
}

TEST(Formats, ParquetMarksUnlabelledRowsAndHoldsLists) {
    EXPECT_THAT(error_reading("partly.parquet"), HasSubstr("row 2 has no label"));
    EXPECT_THAT(read_dataset(written("special/partly.parquet"), {.skip_bad_rows = true}).examples,
                ElementsAre(Example{"a", {}, "good"}, Example{"c", {}, "bad"}));
    EXPECT_THAT(error_reading("lists.parquet"), HasSubstr("multi-label: row 2"));
    EXPECT_THAT(read_dataset(written("special/lists_of_one.parquet"), {.skip_bad_rows = true}).examples,
                ElementsAre(Example{"a", {}, "good"}, Example{"c", {}, "bad"}, Example{"d", {}, "good"}));
}

TEST(Formats, EveryEncodingIsDetectedAndCanBeStated) {
    std::size_t encodings = 0;
    for (const auto& entry : std::filesystem::directory_iterator(written("encoded"))) {
        const std::string encoding = entry.path().filename();
        const auto expected = read_dataset(written("decoded/" + encoding)).examples;
        EXPECT_EQ(read_dataset(entry.path()).examples, expected) << encoding;
        EXPECT_EQ(read_dataset(entry.path(), {.encoding = encoding}).examples, expected) << encoding;
        ++encodings;
    }
    EXPECT_EQ(encodings, 9U);
}

TEST(Formats, AWorkbookGivesWhatItsCellsShow) {
    EXPECT_THAT(read_dataset(written("special/awkward.xlsx")).examples,
                ElementsAre(Example{"plain bold & <more>", {}, "pos"}, Example{"return\rand _x000D_", {}, "TRUE"},
                            Example{"0.1", {}, "3"}));
}

TEST(Formats, ASheetIsChosenByNameOrPosition) {
    const auto book = written("special/sheets.xlsx");
    const auto error_with = [&](const char* sheet) {
        return test::input_error_of([&] { read_dataset(book, {.sheet = sheet}); });
    };
    EXPECT_THAT(read_dataset(book).examples, ElementsAre(Example{"a", {}, "x"}));
    EXPECT_THAT(read_dataset(book).notes, Contains(HasSubstr("Read the sheet 'Train', of Secret, Empty, Train, Test")));
    EXPECT_THAT(read_dataset(book, {.sheet = "1"}).examples, ElementsAre(Example{"hidden", {}, "x"}));
    EXPECT_THAT(error_with("test"), HasSubstr("row 4 has no label"));
    EXPECT_THAT(error_with("Empty"), HasSubstr("its sheet 'Empty' is empty"));
    EXPECT_THAT(error_with("Trian"), HasSubstr("did you mean 'Train'"));
}

TEST(Formats, APathContinuesInsideAnArchive) {
    EXPECT_THAT(error_reading("splits.zip"), HasSubstr("RTE/dev.tsv, RTE/train.tsv"));
    EXPECT_THAT(error_reading("splits.zip/test.tsv"), HasSubstr("holds no test.tsv"));
    EXPECT_THAT(read_dataset(written("special/splits.zip/RTE/dev.tsv")).examples, ElementsAre(Example{"b", {}, "y"}));
    EXPECT_THAT(read_dataset(written("special/splits.zip/train.tsv")).examples, ElementsAre(Example{"a", {}, "x"}));

    EXPECT_THAT(error_reading("classes.tar.gz"), HasSubstr("set/test, set/train"));
    const auto classes = read_dataset(written("special/classes.tar.gz/train"));
    EXPECT_THAT(classes.examples, ElementsAre(Example{"poor", {}, "neg"}, Example{"fine", {}, "pos"}));
    EXPECT_THAT(classes.notes, Contains(HasSubstr("1 file in 'unsup'")));
}

TEST(Formats, AFolderPerClassOnDisk) {
    const test::ScratchFolder folder;
    folder.write("good/b.txt", "caf\xE9\r\n");
    folder.write("good/.DS_Store", "litter");
    folder.write("bad/a", "one\ntwo");
    folder.write("urls.txt", "not a document");
    const auto dataset = read_dataset(folder.path());
    EXPECT_THAT(dataset.examples, ElementsAre(Example{"one\ntwo", {}, "bad"}, Example{"café", {}, "good"}));
    EXPECT_THAT(dataset.notes, Contains(HasSubstr("1 file outside")));

    folder.write("bad/empty.txt", "");
    EXPECT_THAT(test::input_error_of([&] { read_dataset(folder.path()); }), HasSubstr("bad/empty.txt has no text"));
    folder.write("RTE/train.tsv", "text\tlabel\na\tb\n");
    EXPECT_THAT(test::input_error_of([&] { read_dataset(folder.path()); }), HasSubstr("neither one table nor"));
}

TEST(Formats, WhatCannotBeReadIsNamed) {
    EXPECT_THAT(error_reading("cut.parquet"), HasSubstr("damaged or cut short"));
    EXPECT_THAT(error_reading("cut.gz"), HasSubstr("damaged, cut short"));
    EXPECT_THAT(error_reading("deep.zip"), HasSubstr("deeper than the limit of 3"));
    EXPECT_THAT(error_reading("oversized.zip"), HasSubstr("limit of 2.0 GB"));
    EXPECT_THAT(error_reading("hollow.xlsx"), HasSubstr("the workbook is damaged"));
    EXPECT_THAT(error_reading("book.ods"), HasSubstr("save it as .xlsx"));
    EXPECT_THAT(error_reading("absent.csv"), HasSubstr("absent.csv: there is no such file"));
}

TEST(Formats, DamageToPackedFilesIsBadInputAndNothingWorse) {
    const test::ScratchFolder folder;
    Random random(1);
    for (const char* name : {"same/parquet", "same/parquet_groups", "same/zip", "same/tar_gzip", "same/xz",
                             "same/xlsx_shared", "same/xls"}) {
        const auto original = read_file(written(name));
        std::size_t refused = 0;
        for (int trial = 0; trial < 300; ++trial) {
            auto bytes = original;
            bytes[random.below(bytes.size())] = static_cast<char>(random.next());
            try {
                read_bytes(folder, bytes);
            } catch (const InputError&) {
                ++refused;
            }
        }
        EXPECT_GT(refused, 0U) << name;
    }
}

TEST(RealData, EveryFileReadsWithoutFlagsToItsPublishedCountAndContent) {
    SKIP_WITHOUT_DATA();
    const std::map<std::string, std::size_t> counts = {
        {"ag_news/test.csv", 7600},
        {"amazon/pcp_5class/dev.json", 1000},
        {"amazon/pcp_5class/test.json", 1000},
        {"chemprot/dev.txt", 2427},
        {"chemprot/train.txt", 4169},
        {"cola/dev.tsv", 1043},
        {"cola/test.tsv", 1063},
        {"cola/train.tsv", 8551},
        {"hans/hans_regenerated_3000.txt", 3000},
        {"hans/hans_regenerated_30000.txt.gz", 30000},
        {"imdb/aclImdb_subset.tar.gz/test", 500},
        {"imdb/aclImdb_subset.tar.gz/train", 1000},
        {"mnli/kshot/16-13/dev_matched.tsv", 48},
        {"mnli/kshot/16-13/train.tsv", 48},
        {"mnli/mnli_development_set_number_of_correct_responses.txt", 9815},
        {"mnli/pcp_subset/dev.json", 1000},
        {"mnli/pcp_subset/train.json", 8999},
        {"mrpc/dev.tsv", 408},
        {"mrpc/msr_paraphrase_test.txt", 1725},
        {"mrpc/msr_paraphrase_train.txt", 4076},
        {"mrpc/train.tsv", 3668},
        {"qnli/kshot/16-13/dev.tsv", 32},
        {"qnli/kshot/16-13/train.tsv", 32},
        {"qnli/pcp_subset/train.json", 8999},
        {"qqp/kshot/16-13/dev.tsv", 32},
        {"qqp/kshot/16-13/train.tsv", 32},
        {"qqp/pcp_subset/dev.json", 1000},
        {"qqp/pcp_subset/train.json", 8999},
        {"rte/dev.tsv", 277},
        {"rte/train.tsv", 2490},
        {"scicite/original/dev.jsonl", 916},
        {"scicite/scibert/dev.txt", 916},
        {"scicite/scibert/test.txt", 1861},
        {"scicite/scibert/train.txt", 7320},
        {"scitail/dev/answers.jsonl", 1304},
        {"sst2/dev.tsv", 872},
        {"sst2/train.tsv", 67349},
        {"yelp/pcp_5class/dev.json", 1000},
        {"yelp/pcp_5class/test.json", 1000},
        {"yelp/textfooler_polarity/yelp", 1000}};
    for (const auto& [name, count] : counts) {
        const auto examples = read_dataset(*test::data_folder() / name).examples;
        const auto expected = expected_rows("real/" + name + ".json");
        ASSERT_EQ(examples.size(), count) << name;
        ASSERT_EQ(expected.size(), count) << name;
        const auto row = std::ranges::mismatch(examples, expected).in1 - examples.begin();
        EXPECT_EQ(row, std::ssize(examples)) << name;
    }
    EXPECT_EQ(read_dataset(*test::data_folder() / "hans/hans_regenerated_3000.txt").columns.at("heuristic").front(),
              "lexical_overlap");
}

/// Writes random tables, and expects to read back what it wrote.
class RoundTrip : public testing::Test {
protected:
    std::vector<Example> random_examples(std::span<const char* const> pieces) {
        const auto random_text = [&] {
            std::string text;
            for (auto count = 1 + random.below(6); count > 0; --count) {
                text += pieces[random.below(pieces.size())];
            }
            return text.insert(random.below(2) * text.size(), "w");
        };
        std::vector<Example> examples(1 + random.below(12));
        for (auto& example : examples) {
            example = {.text = random_text(), .text_pair = random_text(), .label = random.below(2) == 0 ? "no" : "007"};
        }
        return examples;
    }

    static std::string table_of(const std::vector<Example>& examples, char delimiter, bool quoting) {
        const auto cell = [&](const std::string& text) {
            if (!quoting || text.find_first_of({delimiter, '"', '\n'}) == std::string::npos) {
                return text;
            }
            std::string enclosed = "\"";
            for (const char byte : text) {
                enclosed.append(byte == '"' ? 2 : 1, byte);
            }
            return enclosed + '"';
        };
        auto table = fmt::format("sentence1{0}label{0}sentence2\n", delimiter);
        for (const auto& example : examples) {
            table += fmt::format("{1}{0}{2}{0}{3}\n", delimiter, cell(example.text), *example.label,
                                 cell(*example.text_pair));
        }
        return table;
    }

    std::vector<Example> read(const std::string& content) const { return read_bytes(folder, content).examples; }

    static constexpr std::array awkward = {"\"", "\"\"", ",", ";",   "|", " ",  "é",
                                           "😀", "\\",   "{", "NaN", "'", "\t", "\n"};
    test::ScratchFolder folder;
    Random random{3};
};

TEST_F(RoundTrip, QuotedAsASpreadsheetDoes) {
    for (int trial = 0; trial < 800; ++trial) {
        const auto examples = random_examples(awkward);
        const auto table = table_of(examples, ",;\t|"[trial % 4], true);
        ASSERT_EQ(read(table), examples) << table;
    }
}

TEST_F(RoundTrip, UnquotedAsInGlue) {
    for (int trial = 0; trial < 400; ++trial) {
        auto examples = random_examples(std::span(awkward).first(awkward.size() - 2));
        examples.push_back({.text = "a 5\" nail", .text_pair = "\"so", .label = "no"});
        const auto table = table_of(examples, '\t', false);
        ASSERT_EQ(read(table), examples) << table;
    }
}

TEST_F(RoundTrip, Json) {
    for (int trial = 0; trial < 300; ++trial) {
        const auto examples = random_examples(awkward);
        auto list = nlohmann::json::array();
        std::string lines;
        for (const auto& example : examples) {
            list.push_back({{"text", example.text}, {"text_pair", *example.text_pair}, {"label", *example.label}});
            lines += list.back().dump(-1, ' ', trial % 2 == 0) + "\n";
        }
        ASSERT_EQ(read(lines), examples) << lines;
        ASSERT_EQ(read(list.dump((trial % 3) - 1)), examples) << list;
    }
}

} // namespace
} // namespace eigenscope::data
