#include "core/text/tokenizer.hpp"
#include "tests/support/fixtures.hpp"

#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <fstream>

namespace eigenscope::text {
namespace {

void expect_ids_of_transformers(const std::string& name) {
    const auto reference = test::reference_folder("tokens");
    const Tokenizer tokenizer(reference / name);
    std::ifstream rows(reference / "rows.jsonl");
    std::ifstream expected_lines(reference / (name + ".ids"));
    std::size_t compared = 0;
    std::size_t different = 0;
    for (std::string line, expected; std::getline(expected_lines, expected) && std::getline(rows, line); ++compared) {
        const auto row = nlohmann::json::parse(line);
        const auto pair = row[1].is_null() ? std::nullopt : std::optional(row[1].get<std::string>());
        const auto tokens = tokenizer.encode(row[0].get<std::string>(), pair, row[2]);
        const auto actual = fmt::format("{}|{}", fmt::join(tokens.ids, " "), fmt::join(tokens.type_ids, ""));
        if (actual != expected && ++different <= 3) {
            EXPECT_EQ(actual, expected) << line;
        }
    }
    EXPECT_TRUE(expected_lines.eof());
    EXPECT_GT(compared, 2000U);
    EXPECT_EQ(different, 0U) << "of " << compared << " rows";
}

std::string folder_name(const testing::TestParamInfo<const char*>& info) {
    return info.param;
}

class HubTokenizer : public testing::TestWithParam<const char*> {};

TEST_P(HubTokenizer, GivesTheIdsOfTransformers) {
    expect_ids_of_transformers(GetParam());
}

INSTANTIATE_TEST_SUITE_P(Folders, HubTokenizer,
                         testing::Values("bert_json", "bert_vocab", "bert_settings", "bert_cased", "bert_generic",
                                         "bert_extended", "roberta_json", "roberta_merges", "roberta_prefixed",
                                         "roberta_extended", "bart_json", "deberta_v1", "unigram_model",
                                         "unigram_settings", "unigram_extended", "sentence_lowered", "class_in_config"),
                         folder_name);

INSTANTIATE_TEST_SUITE_P(Described, HubTokenizer,
                         testing::Values("xlm_roberta", "multilingual_minilm", "mpnet", "gpt2", "smollm2", "like_qwen",
                                         "like_llama3", "like_llama2", "marked_by_normalizer", "every_split", "like_e5",
                                         "like_camembert"),
                         folder_name);

TEST(ModernBertTokenizer, GivesTheIdsOfTransformers) {
    if (!std::filesystem::exists(test::reference_folder("tokens") / "modernbert")) {
        GTEST_SKIP() << "the references were made without EIGENSCOPE_EXHAUSTIVE=1";
    }
    expect_ids_of_transformers("modernbert");
}

class PublishedTokenizer : public testing::TestWithParam<const char*> {};

TEST_P(PublishedTokenizer, GivesTheIdsOfTransformers) {
    SKIP_WITHOUT_DATA();
    expect_ids_of_transformers(GetParam());
}

INSTANTIATE_TEST_SUITE_P(Folders, PublishedTokenizer,
                         testing::Values("deberta_v3_model", "deberta_v3_json", "bart_resaved"), folder_name);

} // namespace
} // namespace eigenscope::text
