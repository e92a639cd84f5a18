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
    /// Searched for after normalisation, not before.
    bool normalized = false;
    /// Not matched inside a word.
    bool single_word = false;
    /// Takes the spaces before it, or after it.
    bool strips_left = false;
    bool strips_right = false;
    /// Changes no id, but `transformers` leaves it out of decoded text.
    bool special = false;
};

/// From a token's text alone, or an object with its flags.
AddedToken parse_added_token(const nlohmann::json& entry, bool special);

class AddedTokenFinder {
public:
    void add(AddedToken token);

    /// Appends the id of each token in `text`, leftmost and longest first, and hands what lies between to `on_text`.
    void split(std::string_view text, Ids& ids, const std::function<void(std::string_view)>& on_text) const;

private:
    const AddedToken* longest_at(std::string_view text) const;

    /// Longest first.
    std::array<std::vector<AddedToken>, 256> by_first_byte_;
};

} // namespace eigenscope::text
