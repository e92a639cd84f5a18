#pragma once

#include "core/launch/launcher.hpp"
#include "core/launch/local/engine_pool.hpp"

namespace eigenscope::launch {

/// How the note on a card that cannot be used starts, by which the window finds it in a launch's output.
inline constexpr std::string_view unused_card_opening = "The GPU stays unused, and the CPU trains. ";

/// Loads each model that has work to do, so that a missing tensor or GPU is bad input rather than a row of errors.
Devices check_outstanding_work(const study::Plan& plan, const std::filesystem::path& workspace,
                               const Progress& progress);

/// Trains in engines on this machine, which checkpoint when the wait is stopped. A paused run has not ended, so its
/// study waits for it. A study is always waited for.
std::unique_ptr<Launcher> make_local_launcher();

} // namespace eigenscope::launch
