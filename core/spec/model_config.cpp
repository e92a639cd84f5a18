#include "core/spec/model_config.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/spec/config_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace eigenscope::spec {
namespace {

// Each reader starts from the values that `transformers` takes for the keys that a file leaves out.

/// The keys that BERT, RoBERTa, ELECTRA and DeBERTa share.
ModelConfig read_encoder(const ConfigFile& file, ModelConfig config) {
    config.hidden_size = file.integer("hidden_size", config.hidden_size);
    config.embedding_size = config.hidden_size;
    config.layers = file.integer("num_hidden_layers", config.layers);
    config.heads = file.integer("num_attention_heads", config.heads);
    config.feed_forward_size = file.integer("intermediate_size", config.feed_forward_size);
    config.vocabulary_size = file.integer("vocab_size", config.vocabulary_size);
    config.max_tokens = file.integer("max_position_embeddings", 512);
    config.token_types = file.integer("type_vocab_size", config.token_types, 0);
    config.pad_id = file.integer("pad_token_id", config.pad_id, 0);
    config.norm_epsilon = file.number("layer_norm_eps", config.norm_epsilon);
    config.initializer_range = file.number("initializer_range", 0.02);
    config.activation = file.activation("hidden_act", "gelu");
    config.dropout.hidden = file.rate("hidden_dropout_prob", 0.1);
    config.dropout.attention = file.rate("attention_probs_dropout_prob", 0.1);
    config.dropout.head_output = file.rate("classifier_dropout", config.dropout.hidden);
    if (file.text("position_embedding_type", "absolute") != "absolute") {
        file.refuse("only position_embedding_type = \"absolute\" is supported");
    }
    if (file.flag("is_decoder", false)) {
        file.refuse("is_decoder is true; use an encoder");
    }
    return config;
}

ModelConfig read_bert(const ConfigFile& file) {
    return read_encoder(file, {});
}

ModelConfig read_roberta(const ConfigFile& file) {
    auto config = read_encoder(file, {.vocabulary_size = 50265, .pad_id = 1});
    config.first_position = config.pad_id + 1;
    config.max_tokens -= config.first_position;
    config.dropout.head_input = config.dropout.head_output;
    return config;
}

ModelConfig read_electra(const ConfigFile& file) {
    auto config = read_encoder(file, {.hidden_size = 256, .heads = 4, .feed_forward_size = 1024});
    config.embedding_size = file.integer("embedding_size", 128);
    config.head_activation = Activation::gelu;
    config.dropout.head_input = config.dropout.head_output;
    return config;
}

ModelConfig read_disentangled(const ConfigFile& file, const ModelConfig& defaults) {
    auto config = read_encoder(file, defaults);
    config.embedding_size = file.integer("embedding_size", config.hidden_size);
    config.absolute_positions = file.flag("position_biased_input", true);
    config.head_activation = file.activation("pooler_hidden_act", "gelu");
    config.dropout.head_input = file.rate("pooler_dropout", 0);
    config.dropout.head_output = file.rate("cls_dropout", config.dropout.hidden);
    const auto terms = file.texts("pos_att_type");
    config.relative.content_to_position = std::ranges::count(terms, "c2p") > 0;
    config.relative.position_to_content = std::ranges::count(terms, "p2c") > 0;
    if (file.flag("relative_attention", false)) {
        const int reach = file.integer("max_relative_positions", -1, -1);
        config.relative.span = reach > 0 ? reach : config.max_tokens;
    }
    if (file.flag("talking_head", false) || std::ranges::count(terms, "p2p") > 0) {
        file.refuse("talking heads and position-to-position attention are not supported");
    }
    return config;
}

ModelConfig read_deberta(const ConfigFile& file) {
    return read_disentangled(file, {.vocabulary_size = 50265, .token_types = 0, .norm_epsilon = 1e-7});
}

ModelConfig read_deberta_v2(const ConfigFile& file) {
    auto config = read_disentangled(file, {.hidden_size = 1536,
                                           .layers = 24,
                                           .vocabulary_size = 128100,
                                           .heads = 24,
                                           .feed_forward_size = 6144,
                                           .token_types = 0,
                                           .norm_epsilon = 1e-7});
    if (const int buckets = file.integer("position_buckets", -1, -1); buckets > 0 && config.relative.span > 0) {
        config.relative.bucketed_reach = std::exchange(config.relative.span, buckets);
    }
    config.relative.normalised = std::ranges::count(file.texts("norm_rel_ebd"), "layer_norm") > 0;
    config.relative.shares_projections = file.flag("share_att_key", false);
    config.convolution = {.width = file.integer("conv_kernel_size", 0, 0),
                          .groups = file.integer("conv_groups", 1),
                          .activation = file.activation("conv_act", "tanh")};
    if (config.convolution.width > 0 && config.convolution.width % 2 == 0) {
        file.refuse("conv_kernel_size must be odd");
    }
    return config;
}

ModelConfig read_distilbert(const ConfigFile& file) {
    const int width = file.integer("dim", 768);
    return {.hidden_size = width,
            .layers = file.integer("n_layers", 6),
            .vocabulary_size = file.integer("vocab_size", 30522),
            .max_tokens = file.integer("max_position_embeddings", 512),
            .heads = file.integer("n_heads", 12),
            .feed_forward_size = file.integer("hidden_dim", 3072),
            .embedding_size = width,
            .token_types = 0,
            .pad_id = file.integer("pad_token_id", 0, 0),
            .initializer_range = file.number("initializer_range", 0.02),
            .activation = file.activation("activation", "gelu"),
            .head_activation = Activation::relu,
            .dropout = {.hidden = file.rate("dropout", 0.1),
                        .attention = file.rate("attention_dropout", 0.1),
                        .head_output = file.rate("seq_classif_dropout", 0.2)}};
}

ModelConfig read_bart(const ConfigFile& file) {
    for (const auto* key : {"encoder_layerdrop", "decoder_layerdrop"}) {
        if (file.rate(key, 0) > 0) {
            file.refuse(fmt::format("skipping layers at random is not supported; set {} to 0", key));
        }
    }
    const int width = file.integer("d_model", 1024);
    const int decoder_layers = file.integer("decoder_layers", 12);
    const double head_dropout = file.rate("classifier_dropout", 0);
    return {.hidden_size = width,
            .layers = file.integer("encoder_layers", 12) + decoder_layers,
            .vocabulary_size = file.integer("vocab_size", 50265),
            .max_tokens = file.integer("max_position_embeddings", 1024),
            .heads = file.integer("encoder_attention_heads", 16),
            .feed_forward_size = file.integer("encoder_ffn_dim", 4096),
            .embedding_size = width,
            .token_types = 0,
            .pad_id = file.integer("pad_token_id", 1, 0),
            .first_position = 2,
            .embedding_scale = file.flag("scale_embedding", false) ? std::sqrt(width) : 1,
            .norm_epsilon = 1e-5,
            .initializer_range = file.number("init_std", 0.02),
            .activation = file.activation("activation_function", "gelu"),
            .dropout = {.hidden = file.rate("dropout", 0.1),
                        .attention = file.rate("attention_dropout", 0),
                        .activation = file.rate("activation_dropout", 0),
                        .head_input = head_dropout,
                        .head_output = head_dropout},
            .decoder = {.layers = decoder_layers,
                        .heads = file.integer("decoder_attention_heads", 16),
                        .feed_forward_size = file.integer("decoder_ffn_dim", 4096),
                        .start_id = file.integer("decoder_start_token_id", 2, 0),
                        .end_id = file.integer("eos_token_id", 2, 0)}};
}

struct FamilyReader {
    std::string_view model_type;
    /// How the family's class names start in `transformers`.
    std::string_view class_prefix;
    ModelConfig (*read)(const ConfigFile&);
};

/// DeBERTa v2 comes before v1, whose class prefix also matches its names.
constexpr std::array<FamilyReader, 7> family_readers = {{{"bert", "Bert", read_bert},
                                                         {"roberta", "Roberta", read_roberta},
                                                         {"electra", "Electra", read_electra},
                                                         {"deberta-v2", "DebertaV2", read_deberta_v2},
                                                         {"deberta", "Deberta", read_deberta},
                                                         {"bart", "Bart", read_bart},
                                                         {"distilbert", "DistilBert", read_distilbert}}};

/// Files from before 2020 lack `model_type`, so their class names or their keys must tell.
std::string infer_model_type(const ConfigFile& file) {
    if (const auto classes = file.texts("architectures"); !classes.empty()) {
        const auto* reader = std::ranges::find_if(
            family_readers, [&](const auto& family) { return classes.front().starts_with(family.class_prefix); });
        return reader == family_readers.end() ? classes.front() : std::string(reader->model_type);
    }
    if (file.has("dim") && file.has("n_layers")) {
        return "distilbert";
    }
    if (file.has("d_model") && file.has("encoder_layers")) {
        return "bart";
    }
    if (!file.has("hidden_size") || !file.has("num_hidden_layers")) {
        file.refuse("it has no model_type, and its keys fit no supported family; add one, such as \"bert\"");
    }
    if (file.has("relative_attention")) {
        return file.has("position_buckets") ? "deberta-v2" : "deberta";
    }
    if (file.has("embedding_size")) {
        return "electra";
    }
    return file.integer("type_vocab_size", 2, 0) == 1 ? "roberta" : "bert";
}

std::vector<std::string> read_head_labels(const ConfigFile& file) {
    const auto classifies = [](const std::string& name) { return name.ends_with("ForSequenceClassification"); };
    if (std::ranges::none_of(file.texts("architectures"), classifies)) {
        return {};
    }
    auto labels = file.numbered_texts("id2label");
    if (labels.empty()) {
        const int count = file.integer("num_labels", file.integer("_num_labels", file.has("d_model") ? 3 : 2));
        for (int index = 0; index < count; ++index) {
            labels.push_back(fmt::format("LABEL_{}", index));
        }
    }
    return labels;
}

void check_sizes(const ConfigFile& file, const ModelConfig& config) {
    constexpr int most_layers = 1000;
    for (const int heads : {config.heads, config.decoder.heads}) {
        if (heads > 0 && config.hidden_size % heads != 0) {
            file.refuse(fmt::format("a width of {} does not divide into {} heads", config.hidden_size, heads));
        }
    }
    if (config.layers > most_layers) {
        file.refuse(fmt::format("{} layers are more than the limit of {}", config.layers, most_layers));
    }
    if (std::max(config.pad_id, config.decoder.layers > 0 ? config.decoder.start_id : 0) >= config.vocabulary_size) {
        file.refuse(fmt::format("a special token's id is outside the vocabulary of {}", config.vocabulary_size));
    }
}

} // namespace

ModelConfig read_model_config(const std::filesystem::path& folder) {
    if (!std::filesystem::exists(folder / "config.json")) {
        throw InputError("{} has no config.json; name a folder that holds a Hugging Face checkpoint", folder.string());
    }
    const ConfigFile file(folder / "config.json");
    const auto model_type = file.has("model_type") ? file.text("model_type", "") : infer_model_type(file);
    std::vector<std::string> supported;
    for (const auto& reader : family_readers) {
        if (reader.model_type == model_type) {
            auto config = reader.read(file);
            config.family = model_type;
            config.head_labels = read_head_labels(file);
            check_sizes(file, config);
            return config;
        }
        supported.emplace_back(reader.model_type);
    }
    file.refuse(fmt::format("the model type '{}' is not supported; use one of {}", model_type, join(supported)));
}

} // namespace eigenscope::spec
