#include "core/hub/adapter_settings.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"

#include <algorithm>
#include <array>

namespace eigenscope::hub {

using Json = nlohmann::ordered_json;

namespace {

constexpr auto keys_in_effect =
    std::to_array<std::string_view>({"peft_type", "lora_alpha", "alpha_pattern", "use_rslora", "num_virtual_tokens"});

/// These keys are either reflected in the saved tensors, or matter only in training.
constexpr auto other_known_keys = std::to_array<std::string_view>(
    {"auto_mapping", "base_model_name_or_path", "inference_mode", "modules_to_save", "peft_version", "revision",
     "task_type",
     // LoRA.
     "bias", "ensure_weight_tying", "eva_config", "exclude_modules", "fan_in_fan_out", "init_lora_weights",
     "layers_pattern", "layers_to_transform", "lora_bias", "lora_dropout", "megatron_core", "qalora_group_size", "r",
     "rank_pattern", "runtime_config", "target_modules", "use_dora",
     // Prompts and prefixes.
     "encoder_dropout", "encoder_hidden_size", "encoder_num_layers", "encoder_reparameterization_type", "init_weights",
     "num_attention_heads", "num_layers", "num_transformer_submodules", "prefix_projection", "prompt_tuning_init",
     "prompt_tuning_init_text", "token_dim", "tokenizer_kwargs", "tokenizer_name_or_path"});

bool is_among(const Json& value, std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return value == name; });
}

} // namespace

Json read_json_object(const std::filesystem::path& file) {
    auto object = Json::parse(read_file(file), nullptr, false);
    if (!object.is_object()) {
        throw InputError("{} is not a JSON object; download or save the model again", file.string());
    }
    return object;
}

Json read_adapter_settings(const std::filesystem::path& file) {
    auto settings = read_json_object(file);
    const auto refuse = [&](const std::string& key) {
        throw InputError("{}: an adapter with {} = {} is not supported; merge it into its model with merge_and_unload, "
                         "and name that model",
                         file.string(), key, settings[key].dump());
    };
    if (!is_among(settings["peft_type"], {"LORA", "PROMPT_TUNING", "P_TUNING", "PREFIX_TUNING"})) {
        refuse("peft_type");
    }
    // Other initialisations, such as PiSSA, also change the base model's weights whenever they are loaded.
    if (const auto start = settings.value("init_lora_weights", Json());
        start.is_string() && !is_among(start, {"gaussian", "eva", "orthogonal"})) {
        refuse("init_lora_weights");
    }
    for (const auto& [key, value] : settings.items()) {
        const bool is_known = std::ranges::count(keys_in_effect, key) + std::ranges::count(other_known_keys, key) > 0;
        if (!is_known && !value.empty() && value != false) {
            refuse(key);
        }
    }
    return settings;
}

Json settings_in_effect(const Json& settings) {
    auto kept = Json::object();
    for (const auto key : keys_in_effect) {
        if (const auto found = settings.find(key); found != settings.end() && !found->is_null()) {
            kept[std::string(key)] = *found;
        }
    }
    return kept;
}

} // namespace eigenscope::hub
