#include "core/record/starting_weights.hpp"

#include "core/hub/model_hash.hpp"
#include "core/hub/sha256.hpp"
#include "core/study/settings/model_choice.hpp"

namespace eigenscope::record {
namespace {

std::string checkpoint_hash(const std::string& folder) {
    try {
        study::PlannedModel model = study::open_model(folder, {});
        study::fetch_weights(model, {});
        return model.reference.hash;
    } catch (const InputError&) {
        // No study can run this model, but recorded runs of it are still compared with each other.
        return hub::model_hash(folder, {}, {});
    }
}

} // namespace

std::string starting_weights_hash(const Start& start) {
    // Any other name would be taken for a hub id, and downloaded.
    if (std::error_code missing; !std::filesystem::is_directory(start.checkpoint, missing)) {
        return {};
    }
    try {
        const std::string hash = checkpoint_hash(start.checkpoint);
        return start.changed_weights.empty() ? hash : hub::sha256(hash + start.changed_weights).substr(0, hash.size());
    } catch (const InputError&) {
        return {};
    }
}

} // namespace eigenscope::record
