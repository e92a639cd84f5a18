#include "core/base/error.hpp"
#include "core/text/character_map.hpp"
#include "core/text/pattern.hpp"
#include "core/text/steps.hpp"
#include "core/text/unicode.hpp"
#include "core/text/vocabulary_files.hpp"

#include <map>

namespace eigenscope::text {

using nlohmann::json;

namespace {

Normalizer bert_normalizer(const json& step) {
    const bool lower_case = stated(step, "lowercase").value_or(true);
    return [lower_case, cleans = stated(step, "clean_text").value_or(true),
            isolates_ideographs = stated(step, "handle_chinese_chars").value_or(true),
            strips_accents = stated(step, "strip_accents").value_or(lower_case)](std::string_view text) {
        std::string clean;
        clean.reserve(text.size());
        for_each_character(text, [&](char32_t code, std::string_view bytes) {
            const bool layout = code == '\t' || code == '\n' || code == '\r';
            if (cleans && (code == replacement_character || (is_invisible(code) && !layout))) {
                return;
            }
            if (cleans && is_space(code)) {
                clean += ' ';
            } else if (bytes.size() > 1 && isolates_ideographs && is_cjk_ideograph(code)) {
                clean.append(" ").append(bytes).append(" ");
            } else {
                clean += bytes;
            }
        });
        if (strips_accents) {
            clean = without_accents(clean);
        }
        return lower_case ? lowered(clean) : clean;
    };
}

Normalizer replacing(const json& step) {
    return [pattern = Pattern::from_json(step.at("pattern")),
            content = step.at("content").get<std::string>()](std::string_view text) {
        std::string result;
        pattern.for_each_stretch(text, [&](std::string_view stretch, bool is_match) {
            result += is_match ? std::string_view(content) : stretch;
        });
        return result;
    };
}

Normalizer stripping(const json& step) {
    return
        [left = step.at("strip_left").get<bool>(), right = step.at("strip_right").get<bool>()](std::string_view text) {
            text = left ? without_leading_space(text) : text;
            return std::string(right ? without_trailing_space(text) : text);
        };
}

Normalizer normalizer_sequence(const json& parts) {
    std::vector<Normalizer> steps;
    for (const auto& part : parts) {
        steps.push_back(make_normalizer(part));
    }
    return [steps](std::string_view text) {
        std::string result(text);
        for (const auto& step : steps) {
            result = step(result);
        }
        return result;
    };
}

} // namespace

Normalizer make_normalizer(const json& description) {
    static const std::map<std::string, NormalForm> forms = {
        {"NFC", NormalForm::nfc}, {"NFD", NormalForm::nfd}, {"NFKC", NormalForm::nfkc}, {"NFKD", NormalForm::nfkd}};
    const std::string type = description.is_null() ? "Sequence" : description.at("type").get<std::string>();
    if (const auto form = forms.find(type); form != forms.end()) {
        return [form = form->second](std::string_view text) { return in_normal_form(text, form); };
    }
    if (type == "Sequence") {
        return normalizer_sequence(member(description, "normalizers"));
    }
    if (type == "BertNormalizer") {
        return bert_normalizer(description);
    }
    if (type == "Lowercase") {
        return lowered;
    }
    if (type == "Precompiled") {
        return CharacterMap(description.at("precompiled_charsmap").get<std::string>());
    }
    if (type == "Prepend") {
        return [start = description.at("prepend").get<std::string>()](std::string_view text) {
            return text.empty() ? std::string() : start + std::string(text);
        };
    }
    if (type == "Replace") {
        return replacing(description);
    }
    if (type == "Strip") {
        return stripping(description);
    }
    throw InputError("the normalizer {} of its tokenizer.json is not supported", type);
}

} // namespace eigenscope::text
