#include "core/spec/model_config.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/spec/config_file.hpp"
#include "core/spec/family.hpp"

#include <algorithm>

namespace eigenscope::spec {
namespace {

/// Files from before 2020 lack `model_type`, so it is inferred from their class names or keys.
std::string infer_model_type(const ConfigFile& file) {
    if (const auto classes = file.texts("architectures"); !classes.empty()) {
        const auto found = std::ranges::find_if(
            families(), [&](const auto& family) { return classes.front().starts_with(family.class_prefix); });
        return found == families().end() ? classes.front() : std::string(found->model_type);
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

Pooling read_head_pooling(const ConfigFile& file, const Family& family) {
    const auto name = family.has_mean_head ? file.text("classifier_pooling", "cls") : "cls";
    if (name != "cls" && name != "mean") {
        file.refuse(fmt::format(R"(classifier_pooling must be "cls" or "mean", not "{}")", name));
    }
    return pooling_named(name);
}

/// core/hub adds the key `peft_adapter` when it joins an adapter with its base model in one folder.
void read_learned_tokens(const ConfigFile& file, const Family& family, ModelConfig& config) {
    const auto adapter = file.part("peft_adapter");
    const auto type = adapter.text("peft_type", "");
    const bool is_prefix = type == "PREFIX_TUNING";
    const int tokens = adapter.integer("num_virtual_tokens", 0);
    if (tokens > 0 && (is_prefix ? !family.takes_prefix : config.decoder.layers > 0)) {
        throw InputError("an adapter with peft_type = {} is not supported on a {} model", type, config.family);
    }
    (is_prefix ? config.prefix_tokens : config.prompt_tokens) = tokens;
}

void check_sizes(const ConfigFile& file, const ModelConfig& config) {
    constexpr int most_layers = 1000;
    constexpr std::int64_t widest = 10'000'000;
    for (const int heads : {config.blocks.head_size > 0 ? 0 : config.heads, config.decoder.heads}) {
        if (heads > 0 && config.hidden_size % heads != 0) {
            file.refuse(fmt::format("a width of {} does not divide into {} heads", config.hidden_size, heads));
        }
    }
    if (config.heads % config.key_heads() != 0) {
        file.refuse(fmt::format("{} heads do not divide among {} heads of keys", config.heads, config.key_heads()));
    }
    if (std::int64_t{config.heads} * config.head_size() > widest) {
        file.refuse(fmt::format("its heads are together wider than the limit of {}", widest));
    }
    const auto turns = [](const LayerAttention& layer) { return layer.rotary.base > 0; };
    if (config.head_size() % 2 != 0 && std::ranges::any_of(config.blocks.attention, turns)) {
        file.refuse(fmt::format("rotary positions need heads of an even width, not {}", config.head_size()));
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
    const auto stated_type = file.has("model_type") ? file.text("model_type", "") : infer_model_type(file);
    const bool mean_pooled = stated_type.starts_with(mean_pooled_prefix);
    const auto model_type = family_type(stated_type);
    std::vector<std::string> supported;
    for (const auto& family : families()) {
        if (family.model_type == model_type) {
            auto config = family.read(file);
            config.family = model_type;
            config.head_labels = read_head_labels(file);
            config.head_pooling = mean_pooled ? Pooling::mean : read_head_pooling(file, family);
            config.problem_type = config.head_labels.empty() ? "" : file.text("problem_type", "");
            config.filler_id = std::min(config.filler_id, config.vocabulary_size - 1);
            config.head_output_bias |= model_type != stated_type && file.flag("score_bias", false);
            read_learned_tokens(file, family, config);
            check_sizes(file, config);
            return config;
        }
        supported.emplace_back(family.model_type);
    }
    file.refuse(fmt::format("the model type '{}' is not supported; use one of {}", model_type, join(supported)));
}

ModelConfig as_embedding_model(ModelConfig config) {
    config.embeds = true;
    config.head_pooling = config.search_pooling;
    config.head_labels.clear();
    return config;
}

ModelConfig as_plain_decoder(ModelConfig config) {
    config.blocks.causal = config.reads_last;
    config.skipped_id = -1;
    return config;
}

bool is_plain_decoder_or_encoder(const ModelConfig& config) {
    return config.blocks.causal == config.reads_last && config.skipped_id < 0;
}

} // namespace eigenscope::spec
