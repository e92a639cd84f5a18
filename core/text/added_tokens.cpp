#include "core/text/added_tokens.hpp"

#include "core/text/unicode.hpp"
#include "core/text/vocabulary_files.hpp"

#include <algorithm>

namespace eigenscope::text {

namespace {

bool touches_word(std::string_view before, std::string_view after) {
    return (!before.empty() && is_word_character(last_character(before).code)) ||
           (!after.empty() && is_word_character(first_character(after).code));
}

} // namespace

AddedToken parse_added_token(const nlohmann::json& entry, bool special) {
    special = stated(entry, "special").value_or(special);
    return {.content = entry.is_string() ? entry : entry.at("content"),
            .normalized = stated(entry, "normalized").value_or(!special),
            .single_word = stated(entry, "single_word").value_or(false),
            .strips_left = stated(entry, "lstrip").value_or(false),
            .strips_right = stated(entry, "rstrip").value_or(false),
            .special = special};
}

void AddedTokenFinder::add(AddedToken token) {
    if (token.content.empty()) {
        return;
    }
    auto& tokens = by_first_byte_[static_cast<unsigned char>(token.content.front())];
    const auto shorter =
        std::ranges::find_if(tokens, [&](const auto& other) { return other.content.size() < token.content.size(); });
    tokens.insert(shorter, std::move(token));
}

const AddedToken* AddedTokenFinder::longest_at(std::string_view text) const {
    for (const auto& token : by_first_byte_[static_cast<unsigned char>(text.front())]) {
        if (text.starts_with(token.content)) {
            return &token;
        }
    }
    return nullptr;
}

void AddedTokenFinder::split(std::string_view text, Ids& ids,
                             const std::function<void(std::string_view)>& on_text) const {
    std::size_t handled = 0;
    for (std::size_t position = 0; position < text.size();) {
        const auto* token = longest_at(text.substr(position));
        if (token == nullptr) {
            ++position;
            continue;
        }
        const auto start = std::exchange(position, position + token->content.size());
        if (token->single_word && touches_word(text.substr(0, start), text.substr(position))) {
            continue;
        }
        auto before = text.substr(handled, start - handled);
        if (token->strips_left) {
            before = without_trailing_space(before);
        }
        if (!before.empty()) {
            on_text(before);
        }
        ids.push_back(token->id);
        if (token->strips_right) {
            position = text.size() - without_leading_space(text.substr(position)).size();
        }
        handled = position;
    }
    if (handled < text.size()) {
        on_text(text.substr(handled));
    }
}

} // namespace eigenscope::text
