// The keys of a config.json that change a result in `transformers`, and that no family's reader implements. A reader
// itself refuses unsupported values of the keys that it reads, such as an unknown activation.

#include "core/spec/config_file.hpp"
#include "core/spec/family.hpp"
#include "core/spec/task_traits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace eigenscope::spec {
namespace {

struct RefusedKey {
    const char* key;
    const char* remedy;
};

constexpr auto refused_keys = std::to_array<RefusedKey>({
    {"quantization_config", "use weights that are not quantised"},
    {"pruned_heads", "use the model from before its heads were pruned"},
    {"per_layer_config", "use a model whose blocks are alike"},
    {"add_cross_attention", "use a model that attends to no other"},
    {"transformers_weights", "save the weights as model.safetensors, and remove the key"},
});

void refuse_own_code(const ConfigFile& file) {
    const auto type = file.text("model_type", "");
    const auto classes = file.part("auto_map");
    for (const char* key : {"AutoModel", "AutoModelForSequenceClassification"}) {
        if (classes.has(key) && family_type(type) == type) {
            file.refuse(fmt::format("auto_map gives {} code of the model's own, which is never run; remove auto_map if "
                                    "the usual class in transformers computes the same",
                                    key));
        }
    }
}

/// `transformers` reads these keys in place of a family's usual ones, or beside them, so the two must agree.
void refuse_contradictions(const ConfigFile& file, const ModelConfig& config) {
    std::vector<std::pair<const char*, int>> sizes = {{"hidden_size", config.hidden_size},
                                                      {"num_attention_heads", config.heads},
                                                      {"num_hidden_layers", config.layers - config.decoder.layers}};
    if (config.family == "gpt2") {
        sizes.emplace_back("max_position_embeddings", config.max_tokens);
    } else if (config.family == "deberta-v2") {
        sizes.emplace_back("attention_head_size", config.head_size());
    } else if (config.family == "modernbert") {
        sizes.emplace_back("head_dim", config.head_size());
        sizes.emplace_back("sliding_window", file.integer("local_attention", 128) / 2);
    }
    for (const auto& [key, size] : sizes) {
        if (file.integer(key, size, 0) != size) {
            file.refuse(fmt::format("{} = {} is not supported where its other keys give {}", key,
                                    file.integer(key, size, 0), size));
        }
    }
}

void refuse_attention_variants(const ConfigFile& file, const ModelConfig& config) {
    const auto& layers = config.blocks.attention;
    const bool has_decoder = config.decoder.layers > 0;
    if (!config.reads_last && (has_decoder ? file.has("is_causal") : file.is_set("is_causal"))) {
        file.refuse(fmt::format("is_causal is not supported in a {} model", config.family));
    }
    if (has_decoder && !file.flag("tie_word_embeddings", true)) {
        file.refuse("tie_word_embeddings = false is not supported in a model with an encoder and a decoder");
    }
    const bool slides = std::ranges::any_of(layers, [](const LayerAttention& layer) { return layer.window > 0; });
    if (config.reads_last && slides && (config.family == "llama" || file.is_null("sliding_window"))) {
        file.refuse("layer_types has sliding_attention, but the model has no sliding window");
    }
    if (!layers.empty() && file.number("partial_rotary_factor", 1) != 1) {
        file.refuse("partial_rotary_factor is not supported");
    }
    if (!layers.empty() && layers.front().rotary.slowing != 1 && file.has("original_max_position_embeddings")) {
        file.refuse("original_max_position_embeddings is supported only within rope_parameters; move it there");
    }
}

} // namespace

ModelConfig read_checked_config(const std::filesystem::path& folder) {
    auto config = read_model_config(folder);
    const ConfigFile file(folder / "config.json");
    for (const auto& [key, remedy] : refused_keys) {
        if (file.is_set(key)) {
            file.refuse(fmt::format("{} is not supported; {}", key, remedy));
        }
    }
    refuse_own_code(file);
    refuse_contradictions(file, config);
    refuse_attention_variants(file, config);
    if (!config.problem_type.empty() &&
        std::ranges::count(task_traits(), config.problem_type, &TaskTraits::problem_type) == 0) {
        file.refuse(fmt::format("problem_type = \"{}\" is not supported", config.problem_type));
    }
    return config;
}

} // namespace eigenscope::spec
