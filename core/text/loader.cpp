#include "core/base/error.hpp"
#include "core/hub/model.hpp"
#include "core/text/class_settings.hpp"
#include "core/text/described_model.hpp"
#include "core/text/pipeline.hpp"
#include "core/text/unicode.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace eigenscope::text {

using nlohmann::json;

namespace {

/// An uncased vocabulary has capitals only in its special tokens.
bool looks_uncased(const Vocabulary& vocabulary) {
    const auto capitalised = std::ranges::count_if(vocabulary, [](const auto& entry) {
        return !entry.first.starts_with('[') && lowered(entry.first) != entry.first;
    });
    return capitalised * 200 <= std::ssize(vocabulary);
}

class PipelineLoader {
public:
    PipelineLoader(const std::filesystem::path& path, bool follow_settings)
        : folder_(path), model_config_(folder_.peek("config.json")),
          class_(read_tokenizer_class(folder_.peek("tokenizer_config.json"), model_config_,
                                      folder_.has("tokenizer.json"))),
          stored_(read_vocabulary(folder_, class_.scheme)), config_(folder_.object("tokenizer_config.json")),
          follows_description_(follows_description(class_, stored_)), follows_settings_(follow_settings) {}

    Pipeline load(Recipe* recipe) {
        read_sentence_settings();
        if (member(config_, "split_special_tokens") == true) {
            throw InputError("split_special_tokens is not supported; set it to false in tokenizer_config.json");
        }
        if (follows_settings_) {
            refuse_settings(config_, class_);
        }
        for (const auto& [token, id] : stored_.ids) {
            reserve_id(id);
        }
        read_added_tokens();
        follows_description_ ? take_described_steps() : take_steps_of_class();
        read_truncation();
        settle_token_types();
        if (recipe != nullptr) {
            *recipe = {std::move(stored_), {}, config_, class_.model_type};
            std::ranges::copy(std::views::values(added_), std::back_inserter(recipe->added));
        }
        for (auto& [content, token] : added_) {
            if (token.normalized) {
                token.content = pipeline_.normalize(content);
            }
            (token.normalized ? pipeline_.normalized_tokens : pipeline_.raw_tokens).add(token);
        }
        pipeline_.files = folder_.files_read();
        return std::move(pipeline_);
    }

private:
    /// The file counts as read, and so enters the model's hash, only if it changes the ids.
    void read_sentence_settings() {
        const auto* const* name =
            std::ranges::find_if(hub::sentence_settings_names, [&](auto file) { return folder_.has(file); });
        if (name == hub::sentence_settings_names.end()) {
            return;
        }
        const auto settings = folder_.peek(*name);
        if (const auto& elsewhere = member(settings, "tokenizer_name_or_path"); elsewhere.is_string()) {
            throw InputError("{} takes the tokeniser from {}; copy its files here, and remove tokenizer_name_or_path",
                             *name, elsewhere.get<std::string>());
        }
        const auto before = config_;
        for (const char* key : {"tokenizer_args", "processor_kwargs"}) {
            config_.update(member(settings, key).is_object() ? settings[key] : json::object());
        }
        const bool lowers_already =
            stored_.scheme == Scheme::wordpiece && stated_casing().value_or(looks_uncased(stored_.ids));
        pipeline_.lowers_first = member(settings, "do_lower_case") == true && !lowers_already;
        if (pipeline_.lowers_first) {
            pipeline_.notes.push_back(fmt::format("Text is lower-cased first, as {} says.", *name));
        }
        if (pipeline_.lowers_first || config_ != before) {
            folder_.text(*name);
        }
    }

    /// Returns whether to follow a setting that changes the ids, and records it if so.
    bool is_followed(bool changes_ids) {
        pipeline_.is_overruled |= changes_ids && follows_settings_;
        return changes_ids && follows_settings_;
    }

    void read_truncation() {
        const bool described_left = member(member(stored_.description, "truncation"), "direction") == "Left";
        pipeline_.truncates_left = config_.contains("truncation_side")
                                       ? config_["truncation_side"] == "left"
                                       : described_left && (follows_description_ || is_followed(true));
        // Without a limit, `transformers` writes 10^30.
        const auto& length = member(config_, config_.contains("model_max_length") ? "model_max_length" : "max_len");
        if (length.is_number() && length >= 1 && length <= std::numeric_limits<int>::max()) {
            pipeline_.stated_length = length.get<std::size_t>();
        }
    }

    void settle_token_types() {
        auto& pair = pipeline_.layout.pair;
        const auto& types = member(model_config_, "type_vocab_size");
        const bool has_types = std::ranges::any_of(pair, [](const LayoutPart& part) { return part.type > 0; });
        const bool are_read = types.is_number() ? types > 1 : class_.model_type == "bert";
        if (types == 1 || is_followed(has_types && are_read && !gives_token_types(config_, class_))) {
            std::ranges::for_each(pair, [](LayoutPart& part) { part.type = 0; });
        }
    }

    void reserve_id(std::int32_t id) {
        pipeline_.vocabulary_size = std::max(pipeline_.vocabulary_size, static_cast<std::size_t>(id) + 1);
    }

    bool knows(const std::string& token) const { return stored_.ids.contains(token) || added_.contains(token); }

    /// The first declaration of a token wins. A token that the vocabulary lacks takes the next free id.
    std::int32_t declare(AddedToken token) {
        const auto known = stored_.ids.find(token.content);
        token.id = known != stored_.ids.end() ? known->second : static_cast<std::int32_t>(pipeline_.vocabulary_size);
        const auto id = added_.try_emplace(token.content, token).first->second.id;
        reserve_id(id);
        return id;
    }

    void read_added_tokens() {
        std::map<std::int64_t, AddedToken> by_id;
        const auto take_described = [&] {
            for (const auto& entry : member(stored_.description, "added_tokens")) {
                by_id[entry.at("id").get<std::int64_t>()] = parse_added_token(entry, false);
            }
        };
        if (config_.contains("added_tokens_decoder")) {
            if (follows_description_) {
                take_described();
            }
            for (const auto& [id, entry] : config_["added_tokens_decoder"].items()) {
                by_id[json::parse(id).get<std::int64_t>()] = parse_added_token(entry, false);
            }
        } else {
            config_.update(folder_.object("special_tokens_map.json"));
            const auto listed = folder_.object("added_tokens.json");
            for (const auto& [content, id] : listed.items()) {
                by_id[id.get<std::int64_t>()] = parse_added_token(content, is_declared_special(content));
            }
            take_described();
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

    void declare_configured(std::initializer_list<const char*> roles) {
        for (const char* role : roles) {
            if (!member(config_, role).is_null()) {
                declare(parse_added_token(config_[role], true));
            }
        }
        for (const char* key : {"additional_special_tokens", "extra_special_tokens"}) {
            for (const auto& entry : member(config_, key)) {
                declare(parse_added_token(entry, true));
            }
        }
        // Any other key that ends in "_token" also names a special token.
        for (const auto& [key, entry] : config_.items()) {
            if (key.ends_with("_token") && entry.is_string() &&
                is_followed(!added_.contains(entry.get<std::string>()))) {
                declare(parse_added_token(entry, true));
            }
        }
    }

    void read_special_tokens_of_class() {
        // DeBERTa v1 shares RoBERTa's BPE but not its special tokens or its layout of pairs.
        const bool angled =
            stored_.scheme == Scheme::byte_bpe &&
            (config_.contains("cls_token") ? parse_added_token(config_["cls_token"], true).content != "[CLS]"
                                           : knows("<s>"));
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
        const auto first_id = required(token_for("cls_token", "[CLS]", "<s>"));
        pipeline_.layout = bert_layout(first_id, required(token_for("sep_token", "[SEP]", "</s>")), angled);
        pipeline_.unknown_id = required(token_for("unk_token", "[UNK]", "<unk>"));
        declare(token_for("pad_token", "[PAD]", "<pad>"));
        declare(token_for("mask_token", "[MASK]", "<mask>"));
        declare_configured({"bos_token", "eos_token"});
        for (const auto& piece : stored_.control_pieces) {
            declare({.content = piece});
        }
    }

    /// Looks up a setting in tokenizer_config.json, or else in a step of tokenizer.json.
    std::optional<bool> setting(const char* config_key, const char* step, const char* step_key) const {
        const auto configured = stated(config_, config_key);
        return configured && !follows_description_ ? configured : stated(member(stored_.description, step), step_key);
    }

    std::optional<bool> stated_casing() const { return setting("do_lower_case", "normalizer", "lowercase"); }

    ClassSettings settings_of_class() {
        if (stored_.scheme != Scheme::wordpiece) {
            return {.lower_case = stated(config_, "do_lower_case").value_or(false),
                    .isolate_punctuation = stated(config_, "split_by_punct").value_or(false),
                    .add_prefix_space =
                        setting("add_prefix_space", "pre_tokenizer", "add_prefix_space").value_or(false),
                    .marks_only_start =
                        is_followed(stored_.scheme == Scheme::unigram && stated(config_, "add_prefix_space") == false)};
        }
        auto lower_case = stated_casing();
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
                    setting("tokenize_chinese_chars", "normalizer", "handle_chinese_chars").value_or(true)};
    }

    void take_word_steps() {
        pipeline_.normalize = make_normalizer(member(stored_.description, "normalizer"));
        pipeline_.split_words = make_pre_tokenizer(member(stored_.description, "pre_tokenizer"));
    }

    void take_steps_of_class() {
        read_special_tokens_of_class();
        auto steps = describe_class(stored_.scheme, settings_of_class());
        stored_.description["normalizer"] = steps["normalizer"];
        stored_.description["pre_tokenizer"] = steps["pre_tokenizer"];
        // The class builds its subword model without the options in tokenizer.json.
        stored_.description.erase("model");
        take_word_steps();
        const auto unknown_id = *pipeline_.unknown_id;
        pipeline_.model = stored_.scheme == Scheme::wordpiece  ? make_wordpiece(stored_.ids, {.unknown_id = unknown_id})
                          : stored_.scheme == Scheme::byte_bpe ? make_bpe(stored_.ids, stored_.merges, {})
                                                               : make_unigram(stored_.ids, stored_.scores, unknown_id);
    }

    void take_described_steps() {
        declare_configured(
            {"bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token"});
        is_followed(follows_settings_ && apply_settings(config_, class_, stored_));
        take_word_steps();
        pipeline_.layout = make_layout(member(stored_.description, "post_processor"));
        pipeline_.unknown_id = described_unknown_id(stored_);
        pipeline_.model = make_described_model(stored_);
    }

    TokenizerFolder folder_;
    json model_config_;
    TokenizerClass class_;
    StoredVocabulary stored_;
    json config_;
    bool follows_description_;
    bool follows_settings_;
    std::map<std::string, AddedToken> added_;
    Pipeline pipeline_;
};

} // namespace

Pipeline load_pipeline(const std::filesystem::path& folder, bool follow_settings, Recipe* recipe) {
    try {
        return PipelineLoader(folder, follow_settings).load(recipe);
    } catch (const InputError& error) {
        throw InputError("cannot read the tokeniser in {}: {}", folder.string(), error.what());
    } catch (const json::exception& error) {
        throw InputError("cannot read the tokeniser in {}: a file has an unexpected form ({})", folder.string(),
                         error.what());
    }
}

} // namespace eigenscope::text
