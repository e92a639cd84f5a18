#pragma once

#include <filesystem>

namespace eigenscope::run {

/// Standard input is a socket. This answers each line on it with one line, and keeps the models loaded for later
/// questions. It returns when the socket closes or has been silent for ten minutes.
///
/// A question is a JSON object with "run", "step", which is 0 or the last step, "text" and optionally "text_pair". The
/// answer has "problem", or else "cls" and "mean" by layer and, after training, "prediction" and "confidence".
void answer_texts(const std::filesystem::path& workspace);

} // namespace eigenscope::run
