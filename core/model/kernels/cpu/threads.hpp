#pragma once

#include <functional>

namespace eigenscope::model::cpu {

/// Runs `work` on each of LibTorch's threads at once, and every operator that it calls on that thread alone. Rethrows
/// one of their exceptions when all have ended.
void on_every_thread(const std::function<void()>& work);

} // namespace eigenscope::model::cpu
