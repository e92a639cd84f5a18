#include "core/spec/model_config.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

namespace eigenscope::spec {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

ModelConfig config_from(std::string_view json) {
    const test::ScratchFolder folder;
    folder.write("config.json", json);
    return read_model_config(folder.path());
}

TEST(ReadModelConfig, InfersTheFamilyOfOldFiles) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {R"({"hidden_size": 48, "num_hidden_layers": 2})", "bert"},
        {R"({"hidden_size": 48, "num_hidden_layers": 2, "type_vocab_size": 1})", "roberta"},
        {R"({"hidden_size": 48, "num_hidden_layers": 2, "embedding_size": 8})", "electra"},
        {R"({"hidden_size": 48, "num_hidden_layers": 2, "relative_attention": true})", "deberta"},
        {R"({"dim": 48, "n_layers": 2})", "distilbert"},
        {R"({"d_model": 48, "encoder_layers": 2})", "bart"},
        {R"({"architectures": ["DebertaV2Model"]})", "deberta-v2"},
        {R"({"architectures": ["RobertaForMaskedLM"]})", "roberta"}};
    for (const auto& [json, family] : cases) {
        EXPECT_EQ(config_from(json).family, family) << json;
    }
}

TEST(ReadModelConfig, CountsLayersAndTokensAsUsersMeetThem) {
    EXPECT_EQ(config_from(R"({"model_type": "roberta", "max_position_embeddings": 514})").max_tokens, 512);
    EXPECT_EQ(config_from(R"({"model_type": "bart", "encoder_layers": 12, "decoder_layers": 9})").layers, 21);
}

TEST(ReadModelConfig, NamesOutputsOnlyForASequenceClassifier) {
    const std::string classifier = R"({"architectures": ["BertForSequenceClassification"])";
    EXPECT_THAT(config_from(classifier + R"(, "id2label": {"1": "a", "0": "b"}})").head_labels, ElementsAre("b", "a"));
    EXPECT_THAT(config_from(classifier + "}").head_labels, ElementsAre("LABEL_0", "LABEL_1"));
    EXPECT_EQ(config_from(classifier + R"(, "_num_labels": 3})").head_labels.size(), 3);
    EXPECT_THAT(config_from(R"({"architectures": ["BertForMaskedLM"], "id2label": {"0": "a"}})").head_labels,
                testing::IsEmpty());
}

TEST(ReadModelConfig, NamesWhatIsWrong) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"{", "not JSON"},
        {"[]", "not a JSON object"},
        {"{}", "no model_type"},
        {R"({"model_type": "gpt2"})", "'gpt2' is not supported; use one of bert, roberta"},
        {R"({"architectures": ["AlbertModel"]})", "'AlbertModel' is not supported"},
        {R"({"model_type": "bert", "hidden_size": "768"})", "hidden_size must be a whole number"},
        {R"({"model_type": "bert", "num_attention_heads": 0})", "num_attention_heads must be a whole number from 1"},
        {R"({"model_type": "bert", "num_attention_heads": 7})", "768 does not divide into 7 heads"},
        {R"({"model_type": "bert", "hidden_act": "mish"})", "hidden_act = \"mish\" is not supported"},
        {R"({"model_type": "bert", "hidden_dropout_prob": 1})", "hidden_dropout_prob must be below 1"},
        {R"({"model_type": "bert", "position_embedding_type": "relative_key"})", "position_embedding_type"},
        {R"({"model_type": "bert", "pad_token_id": 40000})", "outside the vocabulary"},
        {R"({"model_type": "bart", "decoder_layerdrop": 0.1})", "set decoder_layerdrop to 0"},
        {R"({"model_type": "deberta-v2", "conv_kernel_size": 4})", "conv_kernel_size must be odd"},
        {R"({"architectures": ["BertForSequenceClassification"], "id2label": {"1": "a"}})", "keys 0, 1"}};
    for (const auto& [json, message] : cases) {
        EXPECT_THAT(test::input_error_of([&] { config_from(json); }),
                    testing::AllOf(HasSubstr("config.json"), HasSubstr(message)));
    }
    const test::ScratchFolder empty;
    EXPECT_THAT(test::input_error_of([&] { read_model_config(empty.path()); }), HasSubstr("has no config.json"));
}

} // namespace
} // namespace eigenscope::spec
