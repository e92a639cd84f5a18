// Like `transformers`, this takes the vocabulary from the files, the steps from the kind of tokeniser, and their
// settings from tokenizer_config.json.
#include "core/base/error.hpp"
#include "core/text/pipeline.hpp"
#include "core/text/unicode.hpp"
#include "core/text/vocabulary_files.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace eigenscope::text {

using nlohmann::json;

namespace {

std::optional<bool> stated(const json& object, const char* key) {
    return object.contains(key) && object[key].is_boolean() ? std::optional(object[key].get<bool>()) : std::nullopt;
}

/// The member, or null.
const json& member(const json& object, const char* key) {
    static const json null;
    return object.contains(key) ? object[key] : null;
}

/// From a token's text alone, or an object with its flags.
AddedToken parse_added_token(const json& entry, bool special) {
    special = stated(entry, "special").value_or(special);
    return {.content = entry.is_string() ? entry : entry.at("content"),
            .normalized = stated(entry, "normalized").value_or(!special),
            .single_word = stated(entry, "single_word").value_or(false),
            .strips_left = stated(entry, "lstrip").value_or(false),
            .strips_right = stated(entry, "rstrip").value_or(false)};
}

/// An uncased vocabulary has capitals only in its special tokens.
bool looks_uncased(const Vocabulary& vocabulary) {
    const auto capitalised = std::ranges::count_if(vocabulary, [](const auto& entry) {
        return !entry.first.starts_with('[') && lowered(entry.first) != entry.first;
    });
    return capitalised * 200 <= std::ssize(vocabulary);
}

class PipelineLoader {
public:
    explicit PipelineLoader(const std::filesystem::path& path)
        : folder_(path), stored_(read_vocabulary(folder_)), config_(folder_.object("tokenizer_config.json")) {}

    Pipeline load() {
        check_supported();
        for (const auto& [token, id] : stored_.ids) {
            reserve_id(id);
        }
        read_added_tokens();
        read_special_tokens();
        pipeline_.truncates_left = member(config_, "truncation_side") == "left";
        pipeline_.model = make_model();
        for (auto& [content, token] : added_) {
            if (token.normalized) {
                token.content = pipeline_.model->normalize(content);
            }
            (token.normalized ? pipeline_.normalized_tokens : pipeline_.raw_tokens).add(token);
        }
        pipeline_.files = folder_.files_read();
        return std::move(pipeline_);
    }

private:
    void reserve_id(std::int32_t id) {
        pipeline_.vocabulary_size = std::max(pipeline_.vocabulary_size, static_cast<std::size_t>(id) + 1);
    }

    bool knows(const std::string& token) const { return stored_.ids.contains(token) || added_.contains(token); }

    /// The first declaration of a token holds. One that the vocabulary lacks takes the next free id.
    std::int32_t declare(AddedToken token) {
        const auto known = stored_.ids.find(token.content);
        token.id = known != stored_.ids.end() ? known->second : static_cast<std::int32_t>(pipeline_.vocabulary_size);
        const auto id = added_.try_emplace(token.content, token).first->second.id;
        reserve_id(id);
        return id;
    }

    void read_added_tokens() {
        std::map<std::int64_t, AddedToken> by_id;
        if (config_.contains("added_tokens_decoder")) {
            for (const auto& [id, entry] : config_["added_tokens_decoder"].items()) {
                by_id[json::parse(id).get<std::int64_t>()] = parse_added_token(entry, false);
            }
        } else {
            config_.update(folder_.object("special_tokens_map.json"));
            const auto listed = folder_.object("added_tokens.json");
            for (const auto& [content, id] : listed.items()) {
                by_id[id.get<std::int64_t>()] = parse_added_token(content, is_declared_special(content));
            }
            for (const auto& entry : member(stored_.description, "added_tokens")) {
                by_id[entry.at("id").get<std::int64_t>()] = parse_added_token(entry, false);
            }
        }
        for (const auto& [id, token] : by_id) {
            declare(token);
        }
    }

    bool is_declared_special(const std::string& content) const {
        const auto names_it = [&](const json& entry) {
            return entry == content || member(entry, "content") == content;
        };
        return content == "[MASK]" || std::ranges::any_of(config_, names_it) ||
               std::ranges::any_of(member(config_, "additional_special_tokens"), names_it);
    }

    void read_special_tokens() {
        // DeBERTa v1 shares RoBERTa's BPE but not its special tokens or its layout of pairs.
        const bool angled =
            stored_.scheme == Scheme::byte_bpe &&
            (config_.contains("cls_token") ? parse_added_token(config_["cls_token"], true).content != "[CLS]"
                                           : knows("<s>"));
        pipeline_.doubled_separator = angled;
        const auto token_for = [&](const char* role, const char* bracketed, const char* in_angles) {
            const auto& entry = member(config_, role);
            return parse_added_token(entry.is_null() ? json(angled ? in_angles : bracketed) : entry, true);
        };
        const auto required = [&](const AddedToken& token) {
            if (!knows(token.content)) {
                throw InputError("its vocabulary lacks the special token {}", token.content);
            }
            return declare(token);
        };
        pipeline_.first_id = required(token_for("cls_token", "[CLS]", "<s>"));
        pipeline_.separator_id = required(token_for("sep_token", "[SEP]", "</s>"));
        pipeline_.unknown_id = required(token_for("unk_token", "[UNK]", "<unk>"));
        declare(token_for("pad_token", "[PAD]", "<pad>"));
        declare(token_for("mask_token", "[MASK]", "<mask>"));
        for (const char* key : {"bos_token", "eos_token"}) {
            if (!member(config_, key).is_null()) {
                declare(parse_added_token(config_[key], true));
            }
        }
        for (const char* key : {"additional_special_tokens", "extra_special_tokens"}) {
            for (const auto& entry : member(config_, key)) {
                declare(parse_added_token(entry, true));
            }
        }
        for (const auto& piece : stored_.control_pieces) {
            declare({.content = piece});
        }
    }

    /// A setting by its name in tokenizer_config.json, or else in a step of tokenizer.json.
    std::optional<bool> setting(const char* config_key, const char* step, const char* step_key) const {
        const auto configured = stated(config_, config_key);
        return configured && !is_generic() ? configured : stated(member(stored_.description, step), step_key);
    }

    WordPieceOptions wordpiece_options() {
        auto lower_case = setting("do_lower_case", "normalizer", "lowercase");
        if (!lower_case) {
            lower_case = looks_uncased(stored_.ids);
            pipeline_.notes.emplace_back(
                *lower_case
                    ? "No file states the tokeniser's casing. Its vocabulary is uncased, so text is lower-cased."
                    : "No file states the tokeniser's casing. Its vocabulary is cased, so text keeps its case.");
        }
        return {.lower_case = *lower_case,
                .strip_accents = setting("strip_accents", "normalizer", "strip_accents").value_or(*lower_case),
                .isolate_ideographs =
                    setting("tokenize_chinese_chars", "normalizer", "handle_chinese_chars").value_or(true),
                .unknown_id = *pipeline_.unknown_id};
    }

    std::unique_ptr<SubwordModel> make_model() {
        if (stored_.scheme == Scheme::wordpiece) {
            return make_wordpiece(stored_.ids, wordpiece_options());
        }
        if (stored_.scheme == Scheme::byte_bpe) {
            return make_byte_bpe(stored_.ids, stored_.merges,
                                 setting("add_prefix_space", "pre_tokenizer", "add_prefix_space").value_or(false));
        }
        return make_unigram(stored_.ids, std::move(stored_.scores),
                            {.lower_case = stated(config_, "do_lower_case").value_or(false),
                             .isolate_punctuation = stated(config_, "split_by_punct").value_or(false),
                             .unknown_id = *pipeline_.unknown_id});
    }

    std::string class_name() const {
        const auto& name = member(config_, "tokenizer_class");
        return name.is_string() ? name.get<std::string>() : "";
    }

    /// Such a class has no steps of its own: `transformers` runs tokenizer.json as it stands.
    bool is_generic() const {
        return class_name().starts_with("PreTrainedTokenizer") || class_name() == "TokenizersBackend";
    }

    bool has_standard_steps() const {
        const auto& normalizer = member(stored_.description, "normalizer");
        const auto& splitter = member(member(stored_.description, "pre_tokenizer"), "type");
        if (stored_.scheme == Scheme::wordpiece) {
            return member(normalizer, "type") == "BertNormalizer" && splitter == "BertPreTokenizer";
        }
        return stored_.scheme == Scheme::byte_bpe && normalizer.is_null() && splitter == "ByteLevel";
    }

    /// Other tokenisers would get wrong ids without a sign of it.
    void check_supported() const {
        constexpr std::array families = {"Bert", "DistilBert", "Electra", "Roberta", "Bart", "Deberta", "DebertaV2"};
        constexpr auto supported = "the tokenisers of BERT, RoBERTa, BART and DeBERTa are";
        const auto is_named = [&](const std::string& family) { return class_name().starts_with(family + "Tokenizer"); };
        if (is_generic() && !has_standard_steps()) {
            throw InputError("the steps of its tokenizer.json are not supported; {}", supported);
        }
        if (!is_generic() && !class_name().empty() && std::ranges::none_of(families, is_named)) {
            throw InputError("{} is not supported; {}", class_name(), supported);
        }
        if (stored_.scheme == Scheme::unigram && !stored_.ids.contains("[CLS]")) {
            throw InputError("its SentencePiece vocabulary, without [CLS], is not supported; {}", supported);
        }
    }

    TokenizerFolder folder_;
    StoredVocabulary stored_;
    json config_;
    std::map<std::string, AddedToken> added_;
    Pipeline pipeline_;
};

} // namespace

Pipeline load_pipeline(const std::filesystem::path& folder) {
    try {
        return PipelineLoader(folder).load();
    } catch (const InputError& error) {
        throw InputError("cannot read the tokeniser in {}: {}", folder.string(), error.what());
    } catch (const json::exception& error) {
        throw InputError("cannot read the tokeniser in {}: a file has an unexpected form ({})", folder.string(),
                         error.what());
    }
}

} // namespace eigenscope::text
