#pragma once

#include <filesystem>

namespace eigenscope::run {

/// Answers each line of standard input with one on that same socket, and keeps the models for the next. It returns when
/// the socket closes or has been silent for ten minutes.
///
/// A question is a JSON object with "run", "step", which is 0 or the last, "text" and perhaps "text_pair". The answer
/// has "problem", or else "cls" and "mean" by layer and, after training, "prediction" and "confidence".
void answer_texts(const std::filesystem::path& workspace);

} // namespace eigenscope::run
