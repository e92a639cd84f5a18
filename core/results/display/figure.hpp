#pragma once

// A figure's content, independent of the output device. The screen and the exporter paint the same description.

#include "core/analysis/projection/projection.hpp"
#include "core/store/computed_layers.hpp"
#include "core/store/rows.hpp"

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::results {

/// An entry of a legend.
struct Key {
    /// The colour of what is only there to compare with, such as the pre-trained model.
    static constexpr int neutral = -1;
    /// The colour of background points, which are pale and are painted first.
    static constexpr int backdrop = -2;

    std::string label;
    /// A position in the palette. It also chooses the marker and, on paper, the dashes.
    int colour = 0;
    /// Tells series of one colour apart by their dashes.
    int variant = 0;
    /// Chooses the marker in place of the colour.
    std::optional<int> marker;
    /// Whether the key uses the palette for labels and other kinds of rows, which is separate from the methods'
    /// palette.
    bool of_rows = false;

    bool operator==(const Key&) const = default;
};

inline Key pretrained_key() {
    constexpr int cross_marker = 5;
    return {.label = "Pre-trained", .colour = Key::neutral, .marker = cross_marker};
}

/// What a trade-off panel knows of one point, beyond its place.
struct TradeOffPoint {
    /// The 95% confidence intervals. An end is NaN if there is none.
    double x_low = std::numeric_limits<double>::quiet_NaN();
    double x_high = x_low;
    double y_low = x_low;
    double y_high = x_low;
    /// On a path, the tuned weights' share.
    double mix = x_low;
};

/// What a series stands for in a trade-off panel.
struct TradeOffRole {
    /// The pre-trained model is an upright line, and a level one too if it has a score, as an embedding model does.
    enum class Kind { method, advised, failed, path, front, pretrained };

    Kind kind = Kind::method;
    std::vector<TradeOffPoint> points;
    /// The id and the label of the run that a path starts from.
    std::string run;
    std::string run_label;

    bool is_method() const { return kind == Kind::method || kind == Kind::advised || kind == Kind::failed; }
};

struct Series {
    Key key;
    /// The x values. They ascend, except on a path of a trade-off panel.
    std::vector<double> x;
    /// A NaN in y leaves a gap in the line.
    std::vector<double> y;
    /// The standard deviation about each y, or empty.
    std::vector<double> spread;
    /// The y values before smoothing, or empty.
    std::vector<double> raw;
    /// The number of runs averaged in each y, or empty.
    std::vector<int> runs;
    /// Whether this is a horizontal reference line, whose ends are not measurements and get no markers.
    bool is_level = false;
    TradeOffRole trade_off;
};

/// A mark at the step where a run's loss or gradient was not finite, or at the step that the run kept as its best.
struct Stop {
    Key key;
    double x = 0;
    /// The run's label.
    std::string run;
    bool is_best = false;

    std::string sign() const { return is_best ? "▼" : "×"; }
    std::string meaning() const {
        return is_best ? "best step on the held-out rows, kept" : "loss or gradient not finite";
    }
};

struct Axis {
    std::string label;
    bool log = false;
    /// Whether ticks fall on whole numbers only.
    bool whole = false;
    std::optional<double> minimum;
    std::optional<double> maximum;
    /// On an axis with categories, values are indices into this list.
    std::vector<std::string> categories;
    /// Whether the best trade-offs lie towards the low end.
    bool lower_is_better = false;
};

struct ColourScale {
    std::string label;
    double low = 0;
    double high = 1;
    /// Whether the scale is centred on zero, for signed values.
    bool diverging = false;
    /// Whether some values lie beyond an end, and take that end's colour.
    bool is_clipped = false;

    bool operator==(const ColourScale&) const = default;
};

/// The name of a crowded part of a map.
struct RegionLabel {
    analysis::Point place;
    /// As in analysis::Region. Labels of one bandwidth are shown together, at the zoom that has room for them.
    float bandwidth = 0;
    /// The region's distinctive words, and what is shown, which the user may have changed.
    std::string words;
    std::string text;
};

struct Scatter {
    analysis::Map points;
    /// Empty, or for each point the place of its answer or second text, to which it is joined. Their key is the last.
    analysis::Map answers;
    /// For each point, its position among the split's rows.
    std::vector<std::int64_t> examples;
    std::string split;
    std::shared_ptr<const std::vector<store::Row>> rows;
    /// For each point, an index into `keys`. Empty where the panel's `values` colour the points.
    std::vector<int> groups;
    std::vector<Key> keys;
    /// The coarsest come first, and among those the largest.
    std::vector<RegionLabel> regions;
    /// Closed lines of equal density.
    std::vector<analysis::Map> contours;
    /// Whether the points are still moving towards their places.
    bool is_settling = false;
};

enum class PanelKind { curves, bars, scatter, heat, trade_off };

struct Panel {
    PanelKind kind = PanelKind::curves;
    std::string title;
    /// A note on the sample, such as n. It is shown on the screen and kept in an export's metadata.
    std::string note;
    /// Why some runs are not averaged with their group. The note ends with it.
    std::string why_apart;
    /// The reason why the panel has nothing to show. It is empty if the panel has content.
    std::string message;
    /// The vectors that the panel lacks and that can be computed from weights. With them, it can be drawn again.
    std::vector<store::ComputedLayers> missing;
    Axis x;
    Axis y;
    std::vector<Series> series;
    std::vector<Stop> stops;
    Scatter scatter;
    /// The values that `scale` colours: one for each point of a scatter, or a heat map's cells, row by row from the
    /// bottom.
    std::vector<double> values;
    std::optional<ColourScale> scale;
};

struct Figure {
    std::vector<std::shared_ptr<const Panel>> panels;
    int columns = 1;
};

} // namespace eigenscope::results
