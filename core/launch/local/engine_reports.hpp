#pragma once

#include "core/base/process.hpp"
#include "core/launch/local/card_room.hpp"
#include "core/store/workspace.hpp"

// What a launcher learns from an engine's process: the devices that it finds, and why it ended.
namespace eigenscope::launch {

struct Devices {
    /// The GPUs that the engine can use, in the order of CUDA_VISIBLE_DEVICES.
    std::vector<Card> cards;
    /// The cause and the remedy, if a GPU is present that the engine cannot use.
    std::string unused_card;
};

/// Has the engine load a model as a run would. Throws InputError if it cannot.
Devices inspect_with_engine(const std::filesystem::path& engine, const std::vector<std::string>& arguments);

/// Records the cause in a run whose engine ended without recording one.
void record_crash(const store::Workspace& workspace, const std::string& id, Exit exit);

} // namespace eigenscope::launch
