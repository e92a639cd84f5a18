#pragma once

#include <map>
#include <string_view>

namespace eigenscope::model {

/// The members of an uncompressed ZIP or ZIP64 archive by name, as views into `file`, so that gigabytes of weights
/// need no copy. Throws InputError, with the reason alone, if it is damaged or compressed.
std::map<std::string_view, std::string_view> parse_stored_zip(std::string_view file);

} // namespace eigenscope::model
