#pragma once

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct pcre2_real_code_8;

namespace eigenscope::text {

/// A regular expression as the `tokenizers` library reads it. Safe to use from many threads.
class Pattern {
public:
    /// Throws InputError if the expression is not valid.
    explicit Pattern(std::string_view expression);
    static Pattern literal(std::string_view text);
    /// Reads a pattern from {"String": …} or {"Regex": …}.
    static Pattern from_json(const nlohmann::json& pattern);

    /// Calls `visit(stretch, is_match)` for each match and each stretch between them, in order. `text` is valid UTF-8.
    template <typename Visit>
    void for_each_stretch(std::string_view text, Visit visit) const {
        std::size_t done = 0;
        for (auto match = find(text, 0, false); match; match = find(text, done, true)) {
            const auto start = static_cast<std::size_t>(match->data() - text.data());
            if (start > done) {
                visit(text.substr(done, start - done), false);
            }
            visit(*match, true);
            done = start + match->size();
        }
        if (done < text.size()) {
            visit(text.substr(done), false);
        }
    }

private:
    /// With `after_match`, an empty match at `start` does not count.
    std::optional<std::string_view> find(std::string_view text, std::size_t start, bool after_match) const;

    std::shared_ptr<pcre2_real_code_8> code_;
};

} // namespace eigenscope::text
