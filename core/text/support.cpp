#include "core/text/support.hpp"

#include "core/base/error.hpp"

#include <algorithm>
#include <array>

namespace eigenscope::text {

using nlohmann::json;

namespace {

constexpr auto supported = "the tokenisers of BERT, RoBERTa, BART and DeBERTa are";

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

/// The text encoders for which `transformers` takes one of those classes where the files state none.
constexpr auto known_model_types =
    std::to_array<std::string_view>({"bart", "bert", "convbert", "data2vec-text", "deberta", "deberta-v2", "distilbert",
                                     "electra", "ernie", "ibert", "longformer", "megatron-bert", "mobilebert", "nezha",
                                     "nomic_bert", "roberta", "roberta-prelayernorm", "squeezebert"});

std::string text_of(const json& object, const char* key) {
    const auto& value = member(object, key);
    return value.is_string() ? value.get<std::string>() : "";
}

bool has_standard_steps(const StoredVocabulary& stored) {
    const auto& normalizer = member(stored.description, "normalizer");
    const auto& splitter = member(stored.description, "pre_tokenizer");
    const auto& model = member(stored.description, "model");
    const auto is = [](const json& step, const char* key, const json& usual) {
        return member(step, key).is_null() || member(step, key) == usual;
    };
    if (stored.scheme == Scheme::wordpiece) {
        return member(normalizer, "type") == "BertNormalizer" && is(normalizer, "clean_text", true) &&
               member(splitter, "type") == "BertPreTokenizer" && is(model, "continuing_subword_prefix", "##") &&
               is(model, "max_input_chars_per_word", 100);
    }
    return stored.scheme == Scheme::byte_bpe && normalizer.is_null() && member(splitter, "type") == "ByteLevel" &&
           is(splitter, "use_regex", true) && is(model, "continuing_subword_prefix", "") &&
           is(model, "end_of_word_suffix", "") && is(model, "ignore_merges", false);
}

/// How a post-processor lays out a pair, such as "[CLS]:0 A:0 [SEP]:0 B:1 [SEP]:1".
std::string layout_text(const std::string& first, const std::string& separator, bool doubled) {
    return doubled ? fmt::format("{0}:0 A:0 {1}:0 {1}:0 B:0 {1}:0 ", first, separator)
                   : fmt::format("{0}:0 A:0 {1}:0 B:1 {1}:1 ", first, separator);
}

std::string layout_text(const json& processor) {
    const auto type = text_of(processor, "type");
    if (type == "BertProcessing" || type == "RobertaProcessing") {
        return layout_text(processor.at("cls").at(0), processor.at("sep").at(0), type == "RobertaProcessing");
    }
    std::string layout;
    for (const auto& step : member(processor, "processors")) {
        layout += layout_text(step);
    }
    for (const auto& piece : member(processor, "pair")) {
        layout += fmt::format("{}:{} ", text_of(piece.front(), "id"), piece.front().value("type_id", 0));
    }
    return layout;
}

} // namespace

TokenizerClass read_tokenizer_class(const json& settings, const json& model_config) {
    TokenizerClass stated{text_of(settings, "tokenizer_class")};
    stated.name = stated.name.empty() ? text_of(model_config, "tokenizer_class") : stated.name;
    if (stated.name.empty()) {
        const auto type = text_of(model_config, "model_type");
        if (!type.empty() && std::ranges::count(known_model_types, type) == 0) {
            throw InputError("that of the model type '{}' is not supported; {}", type, supported);
        }
    } else if (!stated.is_generic()) {
        const auto* known =
            std::ranges::find_if(known_classes, [&](const auto& one) { return stated.name.starts_with(one.prefix); });
        if (known == known_classes.end()) {
            throw InputError("{} is not supported; {}", stated.name, supported);
        }
        stated.scheme = known->scheme;
    }
    return stated;
}

void check_steps(const TokenizerClass& stated, const json& settings, const StoredVocabulary& stored) {
    if (stated.is_generic() && !has_standard_steps(stored)) {
        throw InputError("the steps of its tokenizer.json are not supported; {}", supported);
    }
    if (stated.scheme && stated.scheme != stored.scheme) {
        constexpr std::array fitting = {"BertTokenizer", "RobertaTokenizer", "DebertaV2Tokenizer"};
        throw InputError(R"(its vocabulary is not of the kind that {} reads. If the vocabulary is the right one, set )"
                         R"("tokenizer_class": "{}" in tokenizer_config.json)",
                         stated.name, fitting.at(static_cast<std::size_t>(stored.scheme)));
    }
    if (stored.scheme == Scheme::unigram && !stored.ids.contains("[CLS]")) {
        throw InputError("its SentencePiece vocabulary, without [CLS], is not supported; {}", supported);
    }
    if (member(settings, "split_special_tokens") == true) {
        throw InputError("split_special_tokens is not supported; set it to false in tokenizer_config.json");
    }
}

void check_layout(const StoredVocabulary& stored, const std::string& first, const std::string& separator,
                  bool doubled) {
    if (layout_text(member(stored.description, "post_processor")) != layout_text(first, separator, doubled)) {
        throw InputError("the post_processor of its tokenizer.json does not put {} and {} around texts as {} does, and "
                         "is not supported",
                         first, separator, doubled ? "RoBERTa" : "BERT");
    }
}

} // namespace eigenscope::text
