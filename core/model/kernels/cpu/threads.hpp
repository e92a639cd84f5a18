#pragma once

#include <functional>

namespace eigenscope::model::cpu {

/// Runs `work` on each of LibTorch's threads at once. Operators that it calls stay on the calling thread. If any call
/// throws, one of the exceptions is rethrown when all have ended.
void on_every_thread(const std::function<void()>& work);

} // namespace eigenscope::model::cpu
