#include "core/text/class_settings.hpp"

#include "core/base/error.hpp"

#include <algorithm>

namespace eigenscope::text {

using nlohmann::json;

namespace {

/// Returns the tokeniser class that `transformers` uses, which for some model types is not the stated one.
std::string class_in_effect(const TokenizerClass& stated) {
    static const std::map<std::string, std::string> usual = {
        {"camembert", "CamembertTokenizer"}, {"gpt2", "GPT2Tokenizer"},   {"mpnet", "MPNetTokenizer"},
        {"qwen2", "Qwen2Tokenizer"},         {"qwen3", "Qwen2Tokenizer"}, {"xlm-roberta", "XLMRobertaTokenizer"}};
    if (stated.model_type == "mistral" || stated.model_type == "modernbert") {
        return {};
    }
    const bool takes_usual = stated.name.empty() || stated.model_type == "qwen2";
    return takes_usual && usual.contains(stated.model_type) ? usual.at(stated.model_type) : stated.name;
}

/// Calls `change` with each step of that type, within sequences too.
void for_each_step(json& step, std::string_view type, const std::function<void(json&)>& change) {
    if (member(step, "type") == type) {
        change(step);
    } else if (step.is_structured()) {
        for (auto& part : step) {
            for_each_step(part, type, change);
        }
    }
}

/// Sets the flag only if that changes what the step does.
void set_flag(json& step, const char* key, std::optional<bool> wanted, bool fallback) {
    if (wanted && *wanted != stated(step, key).value_or(fallback)) {
        step[key] = *wanted;
    }
}

void set_casing(const json& settings, json& normalizer) {
    for_each_step(normalizer, "BertNormalizer", [&](json& step) {
        set_flag(step, "lowercase", stated(settings, "do_lower_case"), true);
        set_flag(step, "strip_accents", stated(settings, "strip_accents"), stated(step, "lowercase").value_or(true));
        set_flag(step, "handle_chinese_chars", stated(settings, "tokenize_chinese_chars"), true);
    });
}

void set_marking(bool marks_start, json& pre_tokenizer) {
    for_each_step(pre_tokenizer, "Metaspace", [&](json& step) {
        if (marks_start == (member(step, "prepend_scheme") == "never" || stated(step, "add_prefix_space") == false)) {
            step.erase("add_prefix_space");
            step["prepend_scheme"] = marks_start ? "always" : "never";
        }
    });
}

void take_llama_steps(const json& settings, json& description) {
    const auto* scheme = stated(settings, "add_prefix_space") == false ? "never"
                         : stated(settings, "legacy") == true          ? "always"
                                                                       : "first";
    description["normalizer"] = nullptr;
    description["pre_tokenizer"] = {
        {"type", "Metaspace"}, {"replacement", "▁"}, {"prepend_scheme", scheme}, {"split", false}};
}

} // namespace

void refuse_settings(const json& settings, const TokenizerClass& stated) {
    for (const char* key : {"fix_mistral_regex", "auto_map"}) {
        if (const auto& value = member(settings, key); !value.empty() && value != false) {
            throw InputError("{} in tokenizer_config.json is not supported; remove it if tokenizer.json alone gives "
                             "the right tokens",
                             key);
        }
    }
    const auto& inputs = member(settings, "model_input_names");
    if (stated.model_type == "gpt2" && std::count(inputs.begin(), inputs.end(), "token_type_ids") > 0) {
        throw InputError("token_type_ids in model_input_names is not supported for GPT-2, which would add a word's "
                         "vector for each type");
    }
}

bool apply_settings(const json& settings, const TokenizerClass& stated_class, StoredVocabulary& stored) {
    const auto is_any = [name = class_in_effect(stated_class)](std::initializer_list<const char*> families) {
        return std::ranges::any_of(
            families, [&](const char* family) { return name.starts_with(std::string(family) + "Tokenizer"); });
    };
    auto& description = stored.description;
    auto& normalizer = description["normalizer"];
    auto& pre_tokenizer = description["pre_tokenizer"];
    const auto before = std::pair(normalizer, pre_tokenizer);
    const auto prefix_space = stated(settings, "add_prefix_space");
    if (is_any({"GPT2", "Qwen2", "Roberta", "Bart", "Deberta"})) {
        for_each_step(pre_tokenizer, "ByteLevel",
                      [&](json& step) { set_flag(step, "add_prefix_space", prefix_space.value_or(false), true); });
    } else if (is_any({"Bert", "DistilBert", "Electra", "MPNet"})) {
        set_casing(settings, normalizer);
    } else if (is_any({"XLMRoberta", "Camembert"})) {
        set_marking(prefix_space.value_or(true), pre_tokenizer);
    } else if (is_any({"Llama"}) && stored.scheme == Scheme::character_bpe) {
        take_llama_steps(settings, description);
    }
    return before != std::pair(normalizer, pre_tokenizer);
}

bool gives_token_types(const json& settings, const TokenizerClass& stated) {
    if (const auto& inputs = member(settings, "model_input_names"); inputs.is_array()) {
        return std::count(inputs.begin(), inputs.end(), "token_type_ids") > 0;
    }
    return stated.name != "TokenizersBackend" && !stated.name.starts_with("DistilBertTokenizer");
}

} // namespace eigenscope::text
