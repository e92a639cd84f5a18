#include "core/study/key_wording.hpp"

#include <array>
#include <string_view>
#include <utility>

namespace eigenscope::study {

std::string with_study_keys(std::string message) {
    // A phrase comes before any that is part of it. The leading space keeps file names as they are.
    constexpr auto wordings = std::to_array<std::pair<std::string_view, std::string_view>>({
        {" pass --", " set --"},
        {" --skip-bad-rows (skip_bad_rows in a study)", " skip_bad_rows = true"},
        {" --text, twice for pairs", R"( text = "...", or a list of two for pairs)"},
        {" --text", R"( text = "...")"},
        {" --label", R"( label = "...")"},
        {" --missing-label ", " missing_label = "},
        {" --keep-label ", " keep_label = "},
        {" --whole-labels", " whole_labels = true"},
        {" --encoding", R"( encoding = "...")"},
        {" --sheet", R"( sheet = "...")"},
        {" --header yes", " header = true"},
        {" --header no", " header = false"},
        {" --quotes csv", " quoted = true"},
        {" --quotes plain", " quoted = false"},
    });
    for (const auto& [flag, key] : wordings) {
        for (std::size_t at = 0; (at = message.find(flag, at)) != std::string::npos;) {
            message.replace(at, flag.size(), key);
        }
    }
    return message;
}

} // namespace eigenscope::study
