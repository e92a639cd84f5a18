#pragma once

#include "core/results/figures/figure_spec.hpp"

// Predictions for texts that are not in the workspace. These wait for the engine, so call them on a worker thread.
namespace eigenscope::results {

/// Whether the run has finished with a head whose weights are still there.
bool can_predict(const Source& source, const std::string& run);

struct FileToPredict {
    std::filesystem::path path;
    /// The columns as `--text` takes them. If there are none, the engine uses the run's own columns or guesses.
    std::vector<std::string> text_columns;
    bool skip_bad_rows = false;
};

/// Writes the output of `eigenscope predict` to `out` atomically, and returns the engine's notes. The engine's latest
/// line is reported as progress. If the engine fails, it throws InputError with the engine's message.
std::vector<std::string> predict_file(const Source& source, const std::string& run, const FileToPredict& file,
                                      const std::filesystem::path& out, const Progress& progress);

struct TextToTry {
    std::string text;
    std::optional<std::string> text_pair;
};

struct TypedText {
    struct Prediction {
        std::string run_label;
        /// The predicted label, or the reason why there is none.
        std::string words;
        double confidence = store::undefined;
    };

    /// One prediction for each ticked method.
    std::vector<Prediction> predictions;
    /// The text's position on each map. There is none at an intermediate step, whose weights are not stored.
    std::vector<std::optional<analysis::Point>> places;
};

/// `shown` are the drawn panels of the `maps`.
TypedText try_text(const Source& source, const TextToTry& text, const std::vector<PanelSpec>& maps, const Figure& shown,
                   const Progress& progress);

} // namespace eigenscope::results
