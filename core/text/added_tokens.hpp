#pragma once

#include "core/text/subwords.hpp"

#include <nlohmann/json_fwd.hpp>

#include <array>
#include <functional>

namespace eigenscope::text {

/// A token that is found whole in the text before it is cut into subwords: "[MASK]", or one that a user added.
struct AddedToken {
    std::string content;
    std::int32_t id = 0;
    /// Whether the token is matched after normalisation rather than before.
    bool normalized = false;
    /// Whether the token matches only as a whole word.
    bool single_word = false;
    /// Whether the token absorbs the spaces before it, or after it.
    bool strips_left = false;
    bool strips_right = false;
    /// This flag changes no id, but `transformers` leaves special tokens out of decoded text.
    bool special = false;
};

/// Parses an entry that is either the token's text or an object with its flags.
AddedToken parse_added_token(const nlohmann::json& entry, bool special);

class AddedTokenFinder {
public:
    void add(AddedToken token);

    /// Appends the id of each token in `text`, leftmost and longest first, and hands what lies between to `on_text`.
    void split(std::string_view text, Ids& ids, const std::function<void(std::string_view)>& on_text) const;

private:
    const AddedToken* longest_at(std::string_view text) const;

    /// The tokens that start with each byte, longest first.
    std::array<std::vector<AddedToken>, 256> by_first_byte_;
};

} // namespace eigenscope::text
