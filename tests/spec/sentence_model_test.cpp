#include "core/spec/sentence_model.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

namespace eigenscope::spec {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class SentenceFiles : public testing::Test {
protected:
    SentenceModel read_with(const std::string& pooling, const std::string& more_modules = "") const {
        folder.write("1_Pooling/config.json", pooling);
        folder.write("modules.json", R"([{"path": "", "type": "sentence_transformers.models.Transformer"},
            {"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"})" +
                                         more_modules + ']');
        return read_sentence_model(folder.path(), config);
    }

    ModelConfig config{.max_tokens = 512};
    test::ScratchFolder folder;
};

TEST_F(SentenceFiles, WithoutThemTextsAreComparedByTheCosineOfTheMean) {
    const auto model = read_sentence_model(folder.path(), config);
    EXPECT_EQ(model.pooling, Pooling::mean);
    EXPECT_TRUE(model.normalised);
    EXPECT_TRUE(model.root.empty());
}

TEST_F(SentenceFiles, ThePoolingIsReadInBothOfItsForms) {
    EXPECT_EQ(read_with(R"({"pooling_mode_cls_token": true})").pooling, Pooling::cls);
    EXPECT_EQ(read_with(R"({"pooling_mode": "cls"})").pooling, Pooling::cls);
    EXPECT_EQ(read_with(R"({"pooling_mode_mean_tokens": true})").pooling, Pooling::mean);
    config.blocks.causal = true;
    const auto decoder = read_with(R"({"pooling_mode_lasttoken": true})");
    EXPECT_EQ(decoder.pooling, Pooling::cls);
    EXPECT_THAT(decoder.left_out, IsEmpty());
}

TEST_F(SentenceFiles, WhatIsNotAppliedIsNamed) {
    EXPECT_THAT(read_with(R"({})", R"(, {"path": "2", "type": "a.CNN"})").left_out, ElementsAre("its CNN module"));
    EXPECT_THAT(test::input_error_of([&] { read_with(R"({"pooling_mode": "median"})"); }),
                HasSubstr("'median' is not a pooling"));
}

TEST_F(SentenceFiles, PromptsLengthAndTheInnerProductAreFollowed) {
    folder.write("sentence_bert_config.json", R"({"max_seq_length": 256})");
    folder.write(sentence_prompts_name, R"({"prompts": {"query": "q: ", "passage": "p: ", "other": "o: "},
        "default_prompt_name": "other", "similarity_fn_name": "dot"})");
    const auto model = read_with("{}");
    EXPECT_EQ(model.max_length, 256);
    EXPECT_THAT((std::vector{model.query_prompt, model.document_prompt, model.default_prompt}),
                ElementsAre("q: ", "p: ", "o: "));
    EXPECT_FALSE(model.normalised);
    EXPECT_TRUE(read_with("{}", R"(, {"path": "2", "type": "a.Normalize"})").normalised);
}

TEST_F(SentenceFiles, ADamagedListOfModulesIsRefused) {
    EXPECT_THAT(test::input_error_of([&] { read_with("{}", ","); }), HasSubstr("modules.json is damaged"));
    EXPECT_THAT(test::input_error_of([&] { read_with("{}", R"(, {"path": "../x", "type": "Pooling"})"); }),
                HasSubstr("not in a folder beside it"));
}

} // namespace
} // namespace eigenscope::spec
