#include "core/base/random.hpp"
#include "core/text/overview.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <array>

namespace eigenscope::text {
namespace {

using test::input_error_of;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

/// The words have the ids 5 and up.
constexpr std::string_view small_vocabulary = "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\ncat\n##s\ndog\n";

std::string random_bytes(Random& random) {
    constexpr std::array pieces = {"cat", "Dogs",   " ",      "  ", "\n", "é", "中",
                                   "😀",  "[MASK]", "<mask>", "'s", "▁",  "12"};
    std::string text;
    for (auto count = random.below(40); count > 0; --count) {
        text += random.below(5) == 0 ? std::string(1, static_cast<char>(random.next()))
                                     : pieces[random.below(pieces.size())];
    }
    return text;
}

class EveryKind : public testing::TestWithParam<const char*> {
protected:
    std::filesystem::path folder = test::reference_folder("tokens") / GetParam();
    Tokenizer tokenizer{folder};
    Random random{7};
};

TEST_P(EveryKind, AnyBytesGiveValidIdsAndTruncationKeepsTheStart) {
    for (int trial = 0; trial < 2000; ++trial) {
        const auto text = random_bytes(random);
        const auto limit = 6 + random.below(30);
        const auto whole = tokenizer.encode(text, std::nullopt, 10'000).ids;
        const auto cut = tokenizer.encode(text, std::nullopt, limit).ids;
        ASSERT_EQ(cut.size(), std::min(whole.size(), limit));
        ASSERT_TRUE(std::equal(cut.begin(), cut.end() - 1, whole.begin()));
        ASSERT_EQ(cut.back(), whole.back());

        const auto other = random_bytes(random);
        const auto pair = tokenizer.encode(text, other, limit);
        ASSERT_EQ(pair.ids.size(), std::min(tokenizer.encode(text, other, 10'000).ids.size(), limit));
        ASSERT_EQ(pair.type_ids.size(), pair.ids.size());
        ASSERT_TRUE(std::ranges::is_sorted(pair.type_ids));
        ASSERT_GE(std::ranges::min(whole), 0);
        ASSERT_LT(std::ranges::max(whole), static_cast<std::int64_t>(tokenizer.vocabulary_size()));
    }
}

TEST_P(EveryKind, ABatchEqualsItsRowsAlone) {
    std::vector<data::Example> examples(9000);
    for (auto& example : examples) {
        example = {.text = random_bytes(random), .text_pair = random_bytes(random)};
    }
    const auto all = tokenizer.encode_all(examples, 40);
    const Tokenizer fresh(folder);
    ASSERT_EQ(all.size(), examples.size());
    for (auto row = examples.size(); row-- > 0;) {
        ASSERT_EQ(all[row], fresh.encode(examples[row].text, examples[row].text_pair, 40));
    }
}

TEST_P(EveryKind, ItsFilesAloneGiveTheSameTokenizer) {
    const test::ScratchFolder copy;
    for (const auto& name : tokenizer.files()) {
        std::filesystem::copy_file(folder / name, copy / name);
    }
    const auto text = "Eigenscope's <entity> naïve [MASK] <mask> Dogs";
    EXPECT_EQ(Tokenizer(copy.path()).encode(text, text, 64), tokenizer.encode(text, text, 64));
}

INSTANTIATE_TEST_SUITE_P(Tokenizer, EveryKind,
                         testing::Values("bert_extended", "roberta_prefixed", "unigram_settings", "like_e5"),
                         [](const auto& folder) { return folder.param; });

TEST(Tokenizer, InfersCasingFromTheVocabularyAndSaysSo) {
    const auto reference = test::reference_folder("tokens");
    EXPECT_THAT(Tokenizer(reference / "bert_vocab").notes(), ElementsAre(HasSubstr("is uncased")));

    const test::ScratchFolder bare;
    std::filesystem::copy_file(reference / "bert_cased/vocab.txt", bare / "vocab.txt");
    const Tokenizer inferred(bare.path());
    const Tokenizer stated(reference / "bert_cased");
    EXPECT_THAT(inferred.notes(), ElementsAre(HasSubstr("is cased")));
    EXPECT_TRUE(stated.notes().empty());
    EXPECT_EQ(inferred.encode("Émile in Paris", std::nullopt, 16), stated.encode("Émile in Paris", std::nullopt, 16));
}

TEST(Tokenizer, NamesWhatIsWrongWithAFolder) {
    const auto error_with = [](std::initializer_list<std::pair<const char*, std::string_view>> files) {
        const test::ScratchFolder folder;
        for (const auto& [name, content] : files) {
            folder.write(name, content);
        }
        return input_error_of([&] { std::ignore = Tokenizer(folder.path()); });
    };
    EXPECT_THAT(error_with({}), HasSubstr("none of tokenizer.json"));
    EXPECT_THAT(error_with({{"vocab.json", "{}"}}), HasSubstr("no merges.txt"));
    EXPECT_THAT(error_with({{"vocab.txt", "cat\n"}}), HasSubstr("lacks the special token [CLS]"));
    EXPECT_THAT(error_with({{"tokenizer.json", "{\"model\": "}}), HasSubstr("not a valid JSON object"));
    EXPECT_THAT(error_with({{"tokenizer.json", R"({"model": {"vocab": 3}})"}}), HasSubstr("unexpected form"));
    EXPECT_THAT(error_with({{"spm.model", "version https://git-lfs.github.com"}}), HasSubstr("git lfs pull"));
    EXPECT_THAT(error_with({{"spm.model", "noise"}}), HasSubstr("not a SentencePiece model"));
    EXPECT_THAT(error_with({{"vocab.json", R"({"<s>": 0, "</s>": 1, "<unk>": 2, "a": 3})"}, {"merges.txt", "a b\n"}}),
                HasSubstr("do not belong together"));
    EXPECT_THAT(error_with({{"vocab.txt", small_vocabulary},
                            {"tokenizer_config.json", R"({"tokenizer_class": "BertJapaneseTokenizer"})"}}),
                HasSubstr("BertJapaneseTokenizer is not supported"));
    EXPECT_THAT(error_with({{"vocab.txt", small_vocabulary},
                            {"config.json", R"({"model_type": "bert", "tokenizer_class": "BertJapaneseTokenizer"})"}}),
                HasSubstr("BertJapaneseTokenizer is not supported"));
    EXPECT_THAT(error_with({{"vocab.txt", small_vocabulary}, {"config.json", R"({"model_type": "mpnet"})"}}),
                HasSubstr("'mpnet' needs tokenizer.json"));
    EXPECT_THAT(
        error_with({{"vocab.txt", small_vocabulary}, {"config.json", R"({"tokenizer_class": "RobertaTokenizer"})"}}),
        HasSubstr(R"(set "tokenizer_class": "BertTokenizer")"));
    EXPECT_THAT(
        error_with({{"vocab.txt", small_vocabulary}, {"tokenizer_config.json", R"({"split_special_tokens": true})"}}),
        HasSubstr("split_special_tokens"));
    EXPECT_THAT(error_with({{"vocab.txt", small_vocabulary},
                            {"sentence_bert_config.json", R"({"tokenizer_name_or_path": "other"})"}}),
                HasSubstr("takes the tokeniser from other"));
}

TEST(Tokenizer, NamesThePartOfTokenizerJsonThatItLacks) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {R"({"normalizer": {"type": "Nmt"}})", "normalizer Nmt"},
        {R"({"normalizer": {"type": "Precompiled", "precompiled_charsmap": "AAAB"}})", "charsmap is damaged"},
        {R"({"normalizer": {"type": "Precompiled", "precompiled_charsmap": "/////wAAAAA="}})", "charsmap is damaged"},
        {R"({"pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "UnicodeScripts"}]}})",
         "pre_tokenizer UnicodeScripts"},
        {R"({"pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "ByteLevel"}, {"type": "Digits"}]}})",
         "after ByteLevel"},
        {R"({"pre_tokenizer": {"type": "Split", "behavior": "Isolated", "pattern": {"Regex": "[a"}}})", "pattern [a"},
        {R"({"post_processor": {"type": "Other"}})", "post_processor Other"},
        {R"({"model": {"type": "WordLevel"}})", "model WordLevel"},
        {R"({"model": {"end_of_word_suffix": "</w>"}})", "end_of_word_suffix"},
        {R"({"model": {"dropout": 0.1}})", "dropout = 0.1"}};
    for (const auto& [change, message] : cases) {
        auto description = nlohmann::json::parse(R"({"model": {"type": "BPE", "vocab": {"a": 0}, "merges": []}})");
        description.merge_patch(nlohmann::json::parse(change));
        const test::ScratchFolder folder;
        folder.write("config.json", R"({"model_type": "llama"})");
        folder.write("tokenizer.json", description.dump());
        EXPECT_THAT(input_error_of([&] { std::ignore = Tokenizer(folder.path()); }), HasSubstr(message));
    }
}

TEST(Tokenizer, FollowsTokenizerJsonWhereTheStatedClassReadsAnotherKind) {
    const auto source = test::reference_folder("tokens") / "like_e5";
    const test::ScratchFolder folder;
    std::filesystem::copy_file(source / "tokenizer.json", folder / "tokenizer.json");
    folder.write("tokenizer_config.json", R"({"tokenizer_class": "BertTokenizer"})");
    EXPECT_EQ(Tokenizer(folder.path()).encode("Grüße", "你好", 16), Tokenizer(source).encode("Grüße", "你好", 16));
}

TEST(Tokenizer, SentenceTransformersSettingsCountOnlyWhereTheyChangeTheIds) {
    const test::ScratchFolder folder;
    folder.write("vocab.txt", small_vocabulary);
    folder.write("tokenizer_config.json", R"({"do_lower_case": false})");
    const auto ids_with = [&](const char* settings) {
        folder.write("sentence_bert_config.json", settings);
        const Tokenizer tokenizer(folder.path());
        return std::pair(tokenizer.encode("Cat", std::nullopt, 8).ids.at(1), tokenizer.files().size());
    };
    EXPECT_THAT(ids_with(R"({"max_seq_length": 256, "do_lower_case": false})"), Pair(1, 2));
    EXPECT_THAT(ids_with(R"({"do_lower_case": true})"), Pair(5, 3));
    EXPECT_THAT(ids_with(R"({"tokenizer_args": {"do_lower_case": true}})"), Pair(5, 3));
}

TEST(Tokenizer, AModelWithOneTokenTypeGetsNoOther) {
    const test::ScratchFolder folder;
    folder.write("vocab.txt", small_vocabulary);
    folder.write("config.json",
                 R"({"model_type": "roberta", "type_vocab_size": 1, "tokenizer_class": "BertTokenizer"})");
    const auto tokens = Tokenizer(folder.path()).encode("cat", "dog", 8);
    EXPECT_THAT(tokens.ids, ElementsAre(2, 5, 3, 7, 3));
    EXPECT_THAT(tokens.type_ids, ElementsAre(0, 0, 0, 0, 0));
}

class SmallTokenizer : public testing::Test {
protected:
    test::ScratchFolder folder;
    Tokenizer tokenizer{folder.write("vocab.txt", small_vocabulary).parent_path()};
};

TEST_F(SmallTokenizer, RefusesALengthWithNoRoomForText) {
    EXPECT_THAT(tokenizer.encode("cats", "dogs", 5).ids, ElementsAre(2, 5, 3, 7, 3));
    EXPECT_THAT(input_error_of([&] { tokenizer.encode("cats", "dogs", 4); }), HasSubstr("at least 5"));
}

TEST_F(SmallTokenizer, StopsWhenAsked) {
    std::stop_source source;
    source.request_stop();
    const std::vector<data::Example> examples(3, {.text = "cat"});
    EXPECT_THROW(tokenizer.encode_all(examples, 8, {.stop = source.get_token()}), Cancelled);
}

TEST_F(SmallTokenizer, OverviewCountsLengthsClassesAndOverlap) {
    // The rows have 3, 4, 7 and 3 tokens, including the special ones. "bird" is unknown.
    const std::vector<data::Example> train = {{.text = "cat", .label = "a"},
                                              {.text = "dogs", .label = "a"},
                                              {.text = "cats bird dogs", .label = "b"},
                                              {.text = " Cat", .label = "a"}};
    const std::vector<data::Example> eval = {{.text = "DOGS ", .label = "a"}, {.text = "dog", .label = "b"}};
    const auto overview = make_overview(train, eval, &tokenizer, 4);
    EXPECT_DOUBLE_EQ(overview.train.lengths->unknown_share, 1.0 / 17);
    EXPECT_DOUBLE_EQ(overview.train.lengths->mean_kept, 3.5);
    EXPECT_THAT(overview_lines(overview),
                testing::IsSupersetOf({Pair("Rows", "4"), Pair("Classes", "a: 3 (75.0%), b: 1 (25.0%)"),
                                       Pair("Duplicates", "1 row repeats an earlier text"),
                                       Pair("Tokens", "mean 4.2, median 3, 95th percentile 7, longest 7"),
                                       Pair("Truncated", "25.0% of rows are longer than 4 tokens"),
                                       Pair("Eval rows", "2"), Pair("Overlap", "1 eval row (50.0%) also in train")}));
    EXPECT_FALSE(make_overview(train, {}, nullptr, 4).train.lengths);
}

} // namespace
} // namespace eigenscope::text
