#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string_view>

namespace eigenscope::record {

/// Makes a run of the messages in `input`, and gives `answer` one line for "start" and one for "finish". Input that
/// ends early leaves the run interrupted. Throws InputError, naming the message, for one that is wrong.
void record_messages(const std::filesystem::path& workspace, std::FILE* input,
                     const std::function<void(std::string_view)>& answer);

} // namespace eigenscope::record
