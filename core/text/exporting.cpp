#include "core/text/exporting.hpp"

#include "core/base/files.hpp"
#include "core/text/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace eigenscope::text {

using nlohmann::json;

namespace {

using Spellings = std::map<std::int32_t, std::string>;

Spellings spellings_of(const Recipe& recipe) {
    Spellings spellings;
    for (const auto& [token, id] : recipe.stored.ids) {
        spellings[id] = token;
    }
    for (const auto& token : recipe.added) {
        spellings[token.id] = token.content;
    }
    return spellings;
}

json model_of(const StoredVocabulary& stored, const Pipeline& pipeline, Spellings& spellings) {
    json model = member(stored.description, "model");
    const bool is_of_class = model.is_null();
    if (stored.scheme == Scheme::unigram) {
        model.update({{"type", "Unigram"}, {"unk_id", pipeline.unknown_id.value()}});
        for (std::int32_t id = 0; const double score : stored.scores) {
            model["vocab"].push_back({spellings[id++], score});
        }
        return model;
    }
    model["vocab"] = stored.ids;
    if (stored.scheme != Scheme::wordpiece) {
        model["type"] = "BPE";
        model["merges"] = json::array();
        for (const auto& [first, second] : stored.merges) {
            model["merges"].push_back(json::array({first, second}));
        }
    } else if (is_of_class) {
        const WordPieceOptions usual;
        model.update({{"type", "WordPiece"},
                      {"unk_token", spellings[pipeline.unknown_id.value()]},
                      {"continuing_subword_prefix", usual.continuation},
                      {"max_input_chars_per_word", usual.longest_word}});
    }
    return model;
}

json template_of(const Layout& layout, Spellings& spellings) {
    json processor = {{"type", "TemplateProcessing"}, {"special_tokens", json::object()}};
    for (const auto& [key, parts] : {std::pair("single", &layout.single), {"pair", &layout.pair}}) {
        for (const auto& part : *parts) {
            if (part.text >= 0) {
                processor[key].push_back({{"Sequence", {{"id", part.text == 0 ? "A" : "B"}, {"type_id", part.type}}}});
            }
            for (const auto id : part.special_ids) {
                const auto& token = spellings[id];
                processor[key].push_back({{"SpecialToken", {{"id", token}, {"type_id", part.type}}}});
                processor["special_tokens"][token] = {
                    {"id", token}, {"ids", json::array({id})}, {"tokens", json::array({token})}};
            }
        }
    }
    return processor;
}

json flags_of(const AddedToken& token) {
    return {{"content", token.content},     {"single_word", token.single_word}, {"lstrip", token.strips_left},
            {"rstrip", token.strips_right}, {"normalized", token.normalized},   {"special", token.special}};
}

/// Python's lower-casing gives a sigma its final form at the end of a word, and the Lowercase step does not.
json lowering_first(const json& normalizer) {
    json steps = json::array(
        {{{"type", "Replace"}, {"pattern", {{"Regex", R"((?<=[\p{Ll}\p{Lu}])Σ(?![\p{Ll}\p{Lu}]))"}}}, {"content", "ς"}},
         {{"type", "Lowercase"}}});
    if (!normalizer.is_null()) {
        steps.push_back(normalizer);
    }
    return {{"type", "Sequence"}, {"normalizers", steps}};
}

json decoder_of(Scheme scheme) {
    if (scheme == Scheme::wordpiece) {
        return {{"type", "WordPiece"}, {"prefix", "##"}, {"cleanup", true}};
    }
    return scheme == Scheme::byte_bpe ? json{{"type", "ByteLevel"}, {"add_prefix_space", true}, {"trim_offsets", true}}
                                      : json{{"type", "Metaspace"}, {"replacement", "▁"}};
}

json description_of(const Recipe& recipe, const Pipeline& pipeline) {
    auto spellings = spellings_of(recipe);
    auto description = recipe.stored.description;
    description.update({{"version", "1.0"},
                        {"truncation", nullptr},
                        {"padding", nullptr},
                        {"added_tokens", json::array()},
                        {"model", model_of(recipe.stored, pipeline, spellings)},
                        {"post_processor", template_of(pipeline.layout, spellings)}});
    description.emplace("decoder", decoder_of(recipe.stored.scheme));
    if (pipeline.lowers_first) {
        description["normalizer"] = lowering_first(description["normalizer"]);
    }
    for (const auto& token : recipe.added) {
        description["added_tokens"].emplace_back(flags_of(token))["id"] = token.id;
    }
    return description;
}

json settings_of(const Recipe& recipe, const Pipeline& pipeline, int max_length) {
    auto settings = recipe.settings;
    const auto is_added = [&](const std::string& content) {
        return std::ranges::count(recipe.added, content, &AddedToken::content) > 0;
    };
    for (const auto& [key, entry] : recipe.settings.items()) {
        if (key.ends_with("_token") && entry.is_object()) {
            settings[key] = member(entry, "content");
        } else if (key.ends_with("_token") && entry.is_string() && !is_added(entry)) {
            settings.erase(key);
        }
    }
    // A tokeniser class has these tokens by default, so the export, which names no such class, must state them.
    for (const auto& [role, bracketed, angled] : {std::tuple("pad_token", "[PAD]", "<pad>"),
                                                  {"unk_token", "[UNK]", "<unk>"},
                                                  {"cls_token", "[CLS]", "<s>"},
                                                  {"sep_token", "[SEP]", "</s>"},
                                                  {"mask_token", "[MASK]", "<mask>"},
                                                  {"eos_token", "<|endoftext|>", "</s>"}}) {
        if (!settings.contains(role) && (is_added(bracketed) || is_added(angled))) {
            settings[role] = is_added(bracketed) ? bracketed : angled;
        }
    }
    for (const char* key : {"auto_map", "fix_mistral_regex", "backend", "is_local", "name_or_path", "tokenizer_file",
                            "special_tokens_map_file", "additional_special_tokens", "extra_special_tokens"}) {
        settings.erase(key);
    }
    settings["added_tokens_decoder"] = json::object();
    for (const auto& token : recipe.added) {
        settings["added_tokens_decoder"][std::to_string(token.id)] = flags_of(token);
    }
    settings["tokenizer_class"] = "PreTrainedTokenizerFast";
    settings["truncation_side"] = pipeline.truncates_left ? "left" : "right";
    // Padding on the left would move the positions of a batch's shorter rows.
    settings["padding_side"] = "right";
    settings["model_input_names"] = {"input_ids", "attention_mask"};
    // Some other families take no token types, and GPT-2 would read them as words.
    constexpr auto typed = std::to_array<std::string_view>(
        {"bert", "camembert", "deberta", "deberta-v2", "electra", "roberta", "xlm-roberta"});
    if (std::ranges::count(typed, recipe.model_type) > 0 || recipe.model_type.empty()) {
        settings["model_input_names"] = {"input_ids", "token_type_ids", "attention_mask"};
    }
    if (max_length > 0) {
        settings["model_max_length"] = max_length;
    }
    return settings;
}

} // namespace

ExportedTokenizer export_tokenizer(const std::filesystem::path& folder, bool follow_settings, int max_length) {
    Recipe recipe;
    const auto pipeline = load_pipeline(folder, follow_settings, &recipe);
    std::ranges::sort(recipe.added, {}, &AddedToken::id);
    ExportedTokenizer exported;
    // A program that names the class itself may want the vocabulary in its older form.
    for (const auto& name : pipeline.files) {
        if (!name.ends_with(".json") || name == "vocab.json") {
            exported.files[name] = read_file(folder / name);
        }
    }
    exported.files["tokenizer.json"] = description_of(recipe, pipeline).dump() + '\n';
    exported.files["tokenizer_config.json"] = settings_of(recipe, pipeline, max_length).dump(2) + '\n';
    if (recipe.model_type == "qwen2" && pipeline.lowers_first) {
        exported.notes.emplace_back("For Qwen 2, AutoTokenizer drops the step that lower-cases the text, so load the "
                                    "tokeniser with PreTrainedTokenizerFast");
    }
    return exported;
}

} // namespace eigenscope::text
