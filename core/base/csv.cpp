#include "core/base/csv.hpp"

#include "core/base/strings.hpp"

namespace eigenscope {

std::string csv_field(const std::string& words) {
    const bool like_formula = words.find_first_of("=+-@\t\r") == 0 && !parse_number(words);
    const auto text = like_formula ? '\'' + words : words;
    return text.find_first_of(",\"\r\n") == std::string::npos ? text : '"' + join(split(text, '"'), "\"\"") + '"';
}

} // namespace eigenscope
