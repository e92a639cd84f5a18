#include "core/run/training/checkpoints.hpp"

#include "core/base/error.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::run {

namespace fs = std::filesystem;

std::unique_ptr<store::CheckpointReader> open_checkpoint(const fs::path& path, const store::RunRecord& run) {
    auto checkpoint = std::make_unique<store::CheckpointReader>(path);
    if (const auto& owner = checkpoint->mark().run; owner != run.id) {
        throw InputError("{} is not a checkpoint of this run{}", path.string(),
                         owner.empty() ? "" : ", but of " + owner);
    }
    return checkpoint;
}

fs::path working_checkpoint(const store::RunFolder& folder, const store::RunRecord& run) {
    const auto& scratch = run.configuration.scratch;
    return scratch.empty()
               ? folder.checkpoint_path()
               : fs::path(scratch) / store::file_name_for(run.provenance.at("scratch_name")) / "checkpoint.h5";
}

std::unique_ptr<store::CheckpointReader> latest_checkpoint(const store::RunFolder& folder,
                                                           const store::RunRecord& run) {
    std::unique_ptr<store::CheckpointReader> latest;
    for (const auto& path : {folder.checkpoint_path(), working_checkpoint(folder, run)}) {
        try {
            auto checkpoint = fs::exists(path) ? open_checkpoint(path, run) : nullptr;
            if (checkpoint && checkpoint->mark().step > (latest ? latest->mark().step : 0)) {
                latest = std::move(checkpoint);
            }
        } catch (const InputError& error) {
            throw InputError("{}. Without that file, the run trains again from its start", error.what());
        }
    }
    return latest;
}

} // namespace eigenscope::run
