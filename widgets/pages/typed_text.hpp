#pragma once

#include "core/launch/inference/inference.hpp"
#include "core/results/recipes/figure_spec.hpp"

#include <QString>

namespace eigenscope::widgets {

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
    /// Its nearest examples on each map, and what `neighbours_html` says of those in every method.
    std::vector<std::vector<std::int64_t>> neighbours;
    QString html;
};

/// Has the engine read a text with each ticked method, and places it on the maps. `shown` are the drawn panels of the
/// `maps`. Call it on a worker thread.
TypedText try_text(const results::Source& source, launch::Inference& inference, const launch::TextToTry& text,
                   const std::vector<results::PanelSpec>& maps, const results::Figure& shown, const Progress& progress);

} // namespace eigenscope::widgets
