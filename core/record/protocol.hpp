#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string_view>

namespace eigenscope::record {

/// Records a run from the messages in `input`, and passes `answer` one reply line for "start" and one for "finish".
/// Input that ends early leaves the run interrupted. An invalid message throws an InputError that names it.
void record_messages(const std::filesystem::path& workspace, std::FILE* input,
                     const std::function<void(std::string_view)>& answer);

} // namespace eigenscope::record
