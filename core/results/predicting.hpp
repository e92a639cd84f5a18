#pragma once

#include "core/results/figures/figure_spec.hpp"

// What runs make of texts that are not in the workspace. The engine does the work, so all of it is for worker threads.
namespace eigenscope::results {

/// Whether the run has finished with a head whose weights are still there.
bool can_predict(const Source& source, const std::string& run);

struct FileToPredict {
    std::filesystem::path path;
    /// As `--text` takes them; empty for the run's own, or a guess.
    std::vector<std::string> text_columns;
    bool skip_bad_rows = false;
};

/// Writes what `eigenscope predict` prints, whole or not at all. The engine's latest line is the activity, and its
/// notes are returned. Throws InputError with its message.
std::vector<std::string> predict_file(const Source& source, const std::string& run, const FileToPredict& file,
                                      const std::filesystem::path& out, const Progress& progress);

struct TextToTry {
    std::string text;
    std::optional<std::string> text_pair;
};

struct TypedText {
    struct Prediction {
        std::string run_label;
        /// Or why there is none.
        std::string words;
        double confidence = store::undefined;
    };

    /// One for each ticked method.
    std::vector<Prediction> predictions;
    /// One for each map. A step between the first and the last has no weights, and so no place.
    std::vector<std::optional<analysis::Point>> places;
};

/// `shown` are the drawn panels of the `maps`.
TypedText try_text(const Source& source, const TextToTry& text, const std::vector<PanelSpec>& maps, const Figure& shown,
                   const Progress& progress);

} // namespace eigenscope::results
