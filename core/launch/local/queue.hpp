#pragma once

#include "core/launch/launcher.hpp"
#include "core/launch/local/engine_pool.hpp"

namespace eigenscope::launch {

/// The start of the note on an unusable GPU. The window finds the note in a launch's output by this text.
inline constexpr std::string_view unused_card_opening = "The GPU stays unused, and the CPU trains. ";

/// Loads each model that has work to do, so that a missing tensor or GPU is bad input rather than an error in every
/// run.
Devices check_outstanding_work(const study::Plan& plan, const std::filesystem::path& workspace,
                               const Progress& progress);

/// Trains in engines on this machine, which checkpoint when the wait is stopped. A paused run has not ended, so its
/// study waits for it. `run_study` always waits, whatever `wait` says.
std::unique_ptr<Launcher> make_local_launcher();

} // namespace eigenscope::launch
