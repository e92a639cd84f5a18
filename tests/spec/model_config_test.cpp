#include "core/spec/model_config.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

namespace eigenscope::spec {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

ModelConfig config_from(std::string_view json) {
    const test::ScratchFolder folder;
    folder.write("config.json", json);
    return read_checked_config(folder.path());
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

// The reference scripts write these configurations in the format of `transformers` 5.
TEST(ReadModelConfig, TakesRotaryPositionsAndWindowsFromOlderKeys) {
    const auto modern = config_from(R"({"model_type": "modernbert", "global_rope_theta": 5, "local_rope_theta": 7,
                                        "local_attention": 10, "global_attn_every_n_layers": 2})");
    EXPECT_THAT(modern.blocks.attention.at(2), FieldsAre(0, FieldsAre(5, 1, 0, 0)));
    EXPECT_THAT(modern.blocks.attention.at(3), FieldsAre(6, FieldsAre(7, 1, 0, 0)));
    const auto llama = config_from(R"({"model_type": "llama", "rope_theta": 5e5, "eos_token_id": [7, 8], "rope_scaling":
        {"rope_type": "llama3", "factor": 32, "high_freq_factor": 4, "original_max_position_embeddings": 800}})");
    EXPECT_THAT(llama.blocks.attention.at(0), FieldsAre(0, FieldsAre(5e5, 32, 200, 800)));
    EXPECT_EQ(llama.pad_id, -1);
    EXPECT_EQ(llama.filler_id, 7);
    EXPECT_EQ(config_from(R"({"model_type": "qwen2", "sliding_window": 9})").blocks.attention.back().window, 0);
    EXPECT_EQ(config_from(R"({"model_type": "mistral", "sliding_window": null})").blocks.attention.back().window, 0);
}

TEST(ReadModelConfig, TakesTheHeadsPoolingOnlyWhereTransformersDoes) {
    EXPECT_EQ(config_from(R"({"model_type": "modernbert", "classifier_pooling": "mean"})").head_pooling, Pooling::mean);
    EXPECT_EQ(config_from(R"({"model_type": "bert", "classifier_pooling": "mean"})").head_pooling, Pooling::cls);
}

TEST(ReadModelConfig, NamesOutputsOnlyForASequenceClassifier) {
    const std::string classifier = R"({"architectures": ["BertForSequenceClassification"])";
    EXPECT_THAT(config_from(classifier + R"(, "id2label": {"1": "a", "0": "b"}})").head_labels, ElementsAre("b", "a"));
    EXPECT_THAT(config_from(classifier + "}").head_labels, ElementsAre("LABEL_0", "LABEL_1"));
    EXPECT_EQ(config_from(classifier + R"(, "_num_labels": 3})").head_labels.size(), 3);
    EXPECT_THAT(config_from(R"({"architectures": ["BertForMaskedLM"], "id2label": {"0": "a"}})").head_labels,
                testing::IsEmpty());
}

TEST(ReadModelConfig, TakesTheKeysThatItRefusesWhereTheyChangeNothing) {
    EXPECT_NO_THROW(config_from(R"({"model_type": "modernbert", "pruned_heads": {}, "add_cross_attention": false,
        "is_causal": false, "quantization_config": null, "head_dim": 64, "auto_map": {"AutoConfig": "own.Config"}})"));
}

TEST(ReadModelConfig, NamesWhatIsWrong) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"{", "not JSON"},
        {"[]", "not a JSON object"},
        {"{}", "no model_type"},
        {R"({"model_type": "gpt2", "scale_attn_weights": false})", "scale_attn_weights = false is not supported"},
        {R"({"model_type": "llama", "rope_scaling": {"type": "yarn"}})", "rope_type 'yarn' is not supported"},
        {R"({"model_type": "llama", "num_key_value_heads": 5})", "32 heads do not divide among 5"},
        {R"({"model_type": "llama", "head_dim": 5})", "heads of an even width"},
        {R"({"model_type": "qwen2", "layer_types": ["full_attention"]})", "1 entries for 32 layers"},
        {R"({"model_type": "modernbert", "classifier_pooling": "max"})", "classifier_pooling must be"},
        {R"({"model_type": "bert", "quantization_config": {"bits": 4}})", "quantization_config"},
        {R"({"model_type": "bert", "pruned_heads": {"0": [1]}})", "pruned_heads"},
        {R"({"model_type": "bert", "add_cross_attention": true})", "add_cross_attention"},
        {R"({"model_type": "bert", "transformers_weights": "other.safetensors"})", "transformers_weights"},
        {R"({"model_type": "bert", "is_causal": true})", "is_causal"},
        {R"({"model_type": "bart", "is_causal": false})", "is_causal"},
        {R"({"model_type": "bart", "tie_word_embeddings": false})", "tie_word_embeddings"},
        {R"({"model_type": "qwen2", "auto_map": {"AutoModel": "own.Model"}})", "auto_map"},
        {R"({"model_type": "qwen2", "per_layer_config": {"0": {"head_dim": 4}}})", "per_layer_config"},
        {R"({"model_type": "gpt2", "num_attention_heads": 4})", "num_attention_heads = 4"},
        {R"({"model_type": "deberta-v2", "attention_head_size": 4})", "attention_head_size = 4"},
        {R"({"model_type": "modernbert", "sliding_window": 4})", "sliding_window = 4"},
        {R"({"model_type": "llama", "partial_rotary_factor": 0.5})", "partial_rotary_factor"},
        {R"({"model_type": "llama", "num_hidden_layers": 1, "layer_types": ["sliding_attention"]})", "layer_types"},
        {R"({"architectures": ["BertForSequenceClassification"], "problem_type": "ranking"})", "problem_type"},
        {R"({"model_type": "t5"})", "'t5' is not supported; use one of bert, roberta"},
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
