#include "core/text/support.hpp"

#include "core/base/error.hpp"
#include "core/spec/family.hpp"

#include <algorithm>
#include <array>

namespace eigenscope::text {

using nlohmann::json;

namespace {

struct KnownClass {
    std::string_view prefix;
    Scheme scheme;
};

constexpr std::array<KnownClass, 7> known_classes = {{{"BertTokenizer", Scheme::wordpiece},
                                                      {"DistilBertTokenizer", Scheme::wordpiece},
                                                      {"ElectraTokenizer", Scheme::wordpiece},
                                                      {"RobertaTokenizer", Scheme::byte_bpe},
                                                      {"BartTokenizer", Scheme::byte_bpe},
                                                      {"DebertaTokenizer", Scheme::byte_bpe},
                                                      {"DebertaV2Tokenizer", Scheme::unigram}}};

/// The model types for which `transformers` uses one of the known classes if the files state none.
constexpr auto known_model_types =
    std::to_array<std::string_view>({"bart", "bert", "convbert", "data2vec-text", "deberta", "deberta-v2", "distilbert",
                                     "electra", "ernie", "ibert", "longformer", "megatron-bert", "mobilebert", "nezha",
                                     "nomic_bert", "roberta", "roberta-prelayernorm", "squeezebert"});

std::string text_of(const json& object, const char* key) {
    const auto& value = member(object, key);
    return value.is_string() ? value.get<std::string>() : "";
}

} // namespace

TokenizerClass read_tokenizer_class(const json& settings, const json& model_config, bool has_description) {
    TokenizerClass stated{text_of(settings, "tokenizer_class")};
    stated.name = stated.name.empty() ? text_of(model_config, "tokenizer_class") : stated.name;
    // These classes segment words with Python libraries.
    if (stated.name.starts_with("BertJapaneseTokenizer") || stated.name.starts_with("RoFormerTokenizer")) {
        throw InputError("{} is not supported", stated.name);
    }
    const auto type = text_of(model_config, "model_type");
    const auto* known =
        std::ranges::find_if(known_classes, [&](const auto& one) { return stated.name.starts_with(one.prefix); });
    if (known != known_classes.end()) {
        stated.scheme = known->scheme;
    }
    stated.model_type = spec::family_type(type);
    const bool is_known_type = type.empty() || std::ranges::count(known_model_types, stated.model_type) > 0;
    stated.has_known_steps = stated.scheme ? is_known_type || !has_description : stated.name.empty() && is_known_type;
    if (!stated.has_known_steps && !has_description) {
        throw InputError("{} needs tokenizer.json; copy it from the base model, or write it with save_pretrained",
                         stated.name.empty() ? fmt::format("the model type '{}'", type) : stated.name);
    }
    return stated;
}

bool follows_description(const TokenizerClass& stated, const StoredVocabulary& stored) {
    const bool is_other_kind = stated.scheme && stated.scheme != stored.scheme;
    const bool has_no_class =
        stored.scheme == Scheme::character_bpe || (stored.scheme == Scheme::unigram && !stored.ids.contains("[CLS]"));
    if (!stored.description.empty()) {
        return !stated.has_known_steps || is_other_kind || has_no_class;
    }
    if (is_other_kind) {
        constexpr std::array fitting = {"BertTokenizer", "RobertaTokenizer", "DebertaV2Tokenizer"};
        throw InputError(R"(its vocabulary is not of the kind that {} reads. If the vocabulary is the right one, set )"
                         R"("tokenizer_class": "{}" in tokenizer_config.json)",
                         stated.name, fitting.at(static_cast<std::size_t>(stored.scheme)));
    }
    if (has_no_class) {
        throw InputError(
            "a SentencePiece vocabulary without [CLS] needs tokenizer.json; write it with save_pretrained");
    }
    return false;
}

json describe_class(Scheme scheme, const ClassSettings& settings) {
    if (scheme == Scheme::wordpiece) {
        return {{"normalizer",
                 {{"type", "BertNormalizer"},
                  {"clean_text", true},
                  {"lowercase", settings.lower_case},
                  {"strip_accents", settings.strip_accents},
                  {"handle_chinese_chars", settings.isolate_ideographs}}},
                {"pre_tokenizer", {{"type", "BertPreTokenizer"}}}};
    }
    if (scheme == Scheme::byte_bpe) {
        return {{"pre_tokenizer",
                 {{"type", "ByteLevel"}, {"add_prefix_space", settings.add_prefix_space}, {"trim_offsets", true}}}};
    }
    auto steps = json::parse(R"({
        "normalizer": {"type": "Sequence", "normalizers": [
            {"type": "Lowercase"},
            {"type": "Replace", "pattern": {"Regex": "\\s{2,}|[\\n\\r\\t]"}, "content": " "},
            {"type": "Strip", "strip_left": false, "strip_right": true},
            {"type": "NFC"}]},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [
            {"type": "Punctuation", "behavior": "Isolated"},
            {"type": "Metaspace", "replacement": "▁"}]}})");
    steps["pre_tokenizer"]["pretokenizers"][1]["prepend_scheme"] = settings.marks_only_start ? "first" : "always";
    if (!settings.lower_case) {
        steps["normalizer"]["normalizers"].erase(0);
    }
    if (!settings.isolate_punctuation) {
        steps["pre_tokenizer"]["pretokenizers"].erase(0);
    }
    return steps;
}

} // namespace eigenscope::text
