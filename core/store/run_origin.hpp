#pragma once

#include <cstdint>
#include <string>

namespace eigenscope::store {

/// How a run came into the workspace.
struct RunOrigin {
    enum class Kind {
        /// The engine trained it.
        trained,
        /// The engine measured the checkpoints in a Trainer's folder; see `RunConfiguration::imported`.
        imported,
        /// Another program trained it, and sent its vectors to `eigenscope record`. The workspace has no weights.
        recorded,
        /// It stands for a file of embeddings that the user opened.
        opened
    };
    /// The rows on which another program chose the checkpoint that the run ends at.
    enum class ChosenOn { nothing, evaluation_rows, other_rows, unknown_rows };

    Kind kind = Kind::trained;
    ChosenOn chosen_on = ChosenOn::nothing;

    /// A recorded run's number, from 1, among the recordings with the same model, rows, method, settings and seed.
    std::int64_t attempt = 0;
    /// The id of the first of those recordings.
    std::string first_attempt;
    /// The folder of the recorded program's checkpoints, which tells which run a resumed program continues.
    std::string output_dir;
    /// Whether the recorded program had no evaluation rows, so that training rows were measured instead.
    bool measures_training_rows = false;

    /// If several files were opened together, the id of the run that stands for the pre-trained model.
    std::string compared_with;
    /// Whether an opened file lacks [MEAN] vectors.
    bool cls_only = false;
};

} // namespace eigenscope::store
