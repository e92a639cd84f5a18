#include "core/base/error.hpp"
#include "core/text/pattern.hpp"
#include "core/text/steps.hpp"
#include "core/text/unicode.hpp"
#include "core/text/vocabulary_files.hpp"

#include <map>

namespace eigenscope::text {

using nlohmann::json;

namespace {

/// What becomes of a delimiter.
enum class Delimiter { removed, isolated, merged_with_previous, merged_with_next, contiguous };

Delimiter delimiter_named(const std::string& name) {
    static const std::map<std::string, Delimiter> known = {{"Removed", Delimiter::removed},
                                                           {"Isolated", Delimiter::isolated},
                                                           {"MergedWithPrevious", Delimiter::merged_with_previous},
                                                           {"MergedWithNext", Delimiter::merged_with_next},
                                                           {"Contiguous", Delimiter::contiguous}};
    if (!known.contains(name)) {
        throw InputError("the behavior {} in its tokenizer.json is not supported", name);
    }
    return known.at(name);
}

/// Finds each character of a class, as a Pattern finds its matches.
template <bool (*IsMatch)(char32_t)>
struct Characters {
    template <typename Visit>
    void for_each_stretch(std::string_view text, Visit visit) const {
        const auto* start = text.begin();
        for_each_character(text, [&](char32_t code, std::string_view bytes) {
            if (IsMatch(code)) {
                if (start != bytes.begin()) {
                    visit(std::string_view(start, bytes.begin()), false);
                }
                visit(bytes, true);
                start = bytes.end();
            }
        });
        if (start != text.end()) {
            visit(std::string_view(start, text.end()), false);
        }
    }
};

bool joins(Delimiter delimiter, bool after_match, bool is_match) {
    return (delimiter == Delimiter::contiguous && after_match == is_match) ||
           (delimiter == Delimiter::merged_with_previous && !after_match && is_match) ||
           (delimiter == Delimiter::merged_with_next && after_match && !is_match);
}

/// With `inverted`, the delimiters are the stretches between the finder's matches.
template <typename Finder>
PreTokenizer splitting(const Finder& finder, Delimiter delimiter, bool inverted = false) {
    return [=](std::string_view piece, bool is_first, const TakePiece& take) {
        auto word = piece.substr(0, 0);
        const auto end_word = [&] {
            if (!word.empty()) {
                take(word, is_first && word.data() == piece.data());
            }
        };
        bool after_match = false;
        finder.for_each_stretch(piece, [&](std::string_view stretch, bool is_match) {
            is_match = is_match != inverted;
            if (joins(delimiter, std::exchange(after_match, is_match), is_match)) {
                word = {word.begin(), stretch.end()};
            } else {
                end_word();
                word = stretch.substr(0, is_match && delimiter == Delimiter::removed ? 0 : stretch.size());
            }
        });
        end_word();
    };
}

void unsplit(std::string_view piece, bool is_first, const TakePiece& take) {
    take(piece, is_first);
}

PreTokenizer one_then_another(PreTokenizer first, PreTokenizer second) {
    return [first = std::move(first), second = std::move(second)](std::string_view piece, bool is_first,
                                                                  const TakePiece& take) {
        first(piece, is_first, [&](std::string_view part, bool starts) { second(part, starts, take); });
    };
}

/// This step only splits. The subword model maps bytes to their spelling in the vocabulary.
PreTokenizer byte_level(const json& step) {
    // GPT-2's words: contractions, and runs of letters, digits or symbols with the space before them.
    constexpr auto words = R"('(?:[stmd]|re|ve|ll)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";
    auto split = stated(step, "use_regex").value_or(true) ? splitting(Pattern(words), Delimiter::isolated) : unsplit;
    if (!stated(step, "add_prefix_space").value_or(true)) {
        return split;
    }
    return [split](std::string_view piece, bool is_first, const TakePiece& take) {
        split((piece.starts_with(' ') ? "" : " ") + std::string(piece), is_first, take);
    };
}

/// Replaces each space with SentencePiece's mark, and may also put the mark before a piece.
PreTokenizer metaspace(const json& step) {
    const auto mark = step.at("replacement").get<std::string>();
    const auto scheme = stated(step, "add_prefix_space") == false ? "never" : step.value("prepend_scheme", "always");
    if (mark.empty() || (scheme != "always" && scheme != "first" && scheme != "never")) {
        throw InputError("its Metaspace, with the replacement '{}' and the prepend_scheme {}, is not supported", mark,
                         scheme);
    }
    return [mark, splits = stated(step, "split").value_or(true), always = scheme == "always",
            at_first = scheme == "first"](std::string_view piece, bool is_first, const TakePiece& take) {
        const bool is_marked = piece.starts_with(' ') || piece.starts_with(mark);
        std::string word = !is_marked && (always || (at_first && is_first)) ? mark : "";
        for_each_character(piece, [&](char32_t code, std::string_view bytes) {
            if (splits && (code == ' ' || bytes == mark) && !word.empty()) {
                take(word, std::exchange(is_first, false));
                word.clear();
            }
            word += code == ' ' ? std::string_view(mark) : bytes;
        });
        take(word, is_first);
    };
}

PreTokenizer pre_tokenizer_sequence(const json& parts) {
    PreTokenizer whole = unsplit;
    for (auto index = parts.size(); index-- > 0;) {
        const bool is_last = index + 1 == parts.size();
        if (!is_last && is_byte_level(parts.at(index))) {
            throw InputError("a pre_tokenizer after ByteLevel, as in its tokenizer.json, is not supported");
        }
        auto step = make_pre_tokenizer(parts.at(index));
        whole = is_last ? std::move(step) : one_then_another(std::move(step), std::move(whole));
    }
    return whole;
}

} // namespace

PreTokenizer make_pre_tokenizer(const json& description) {
    const std::string type = description.is_null() ? "Sequence" : description.at("type").get<std::string>();
    if (type == "Sequence") {
        return pre_tokenizer_sequence(member(description, "pretokenizers"));
    }
    if (type == "BertPreTokenizer") {
        return one_then_another(splitting(Characters<is_space>(), Delimiter::removed),
                                splitting(Characters<is_punctuation>(), Delimiter::isolated));
    }
    if (type == "ByteLevel") {
        return byte_level(description);
    }
    if (type == "Digits") {
        const bool apart = stated(description, "individual_digits").value_or(false);
        return splitting(Characters<is_numeral>(), apart ? Delimiter::isolated : Delimiter::contiguous);
    }
    if (type == "Metaspace") {
        return metaspace(description);
    }
    if (type == "Punctuation") {
        return splitting(Characters<is_punctuation>(), delimiter_named(description.value("behavior", "Isolated")));
    }
    if (type == "Split") {
        return splitting(Pattern::from_json(description.at("pattern")), delimiter_named(description.at("behavior")),
                         stated(description, "invert").value_or(false));
    }
    if (type == "WhitespaceSplit") {
        return splitting(Characters<is_space>(), Delimiter::removed);
    }
    throw InputError("the pre_tokenizer {} of its tokenizer.json is not supported", type);
}

bool is_byte_level(const json& pre_tokenizer) {
    const auto& parts = member(pre_tokenizer, "pretokenizers");
    return parts.empty() ? member(pre_tokenizer, "type") == "ByteLevel" : is_byte_level(parts.back());
}

} // namespace eigenscope::text
