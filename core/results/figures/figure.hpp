#pragma once

// What a figure shows, apart from where. The screen and the exporter paint the same description.

#include "core/analysis/projection/projection.hpp"
#include "core/store/rows.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::results {

/// An entry of a legend.
struct Key {
    /// The colour of what is only there to compare with, such as the pre-trained model.
    static constexpr int neutral = -1;
    /// Of points that others should stand out from. They are pale, and painted first.
    static constexpr int backdrop = -2;

    std::string label;
    /// A position in the palette. It also chooses the marker and, on paper, the dashes.
    int colour = 0;
    /// Tells series of one colour apart by their dashes.
    int variant = 0;
    /// Chooses the marker in place of the colour.
    std::optional<int> marker;
    /// Labels and other kinds of rows have a palette of their own, apart from the methods'.
    bool of_rows = false;

    bool operator==(const Key&) const = default;
};

inline Key pretrained_key() {
    constexpr int cross_marker = 5;
    return {.label = "Pre-trained", .colour = Key::neutral, .marker = cross_marker};
}

struct Series {
    Key key;
    /// Ascending.
    std::vector<double> x;
    /// NaN leaves a gap.
    std::vector<double> y;
    /// The standard deviation about each y, or empty.
    std::vector<double> spread;
    /// y before smoothing, or empty.
    std::vector<double> raw;
    /// How many runs each y is the mean of, or empty.
    std::vector<int> runs;
    /// A line to compare with, whose ends are no measurements and get no markers.
    bool is_level = false;
};

/// Where a run ended on a loss or a gradient that was not finite, or the step that it kept as its best.
struct Stop {
    Key key;
    double x = 0;
    /// Names the run.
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
    /// If there are any, values are indices into them.
    std::vector<std::string> categories;
};

struct ColourScale {
    std::string label;
    double low = 0;
    double high = 1;
    /// For signed values, centred on zero.
    bool diverging = false;

    bool operator==(const ColourScale&) const = default;
};

struct Scatter {
    analysis::Map points;
    /// For each point, its position among the split's rows.
    std::vector<std::int64_t> examples;
    std::string split;
    std::shared_ptr<const std::vector<store::Row>> rows;
    /// For each point, an index into `keys`. Empty where the panel's `values` colour the points.
    std::vector<int> groups;
    std::vector<Key> keys;
};

enum class PanelKind { curves, bars, scatter, heat };

struct Panel {
    PanelKind kind = PanelKind::curves;
    std::string title;
    /// What the numbers rest on, such as n. Shown on the screen and kept in an export's metadata.
    std::string note;
    /// Why some runs are not averaged with their group. The note ends with it.
    std::string why_apart;
    /// Why there is nothing to show, if there is not.
    std::string message;
    Axis x;
    Axis y;
    std::vector<Series> series;
    std::vector<Stop> stops;
    Scatter scatter;
    /// Coloured by `scale`: one for each point of a scatter, or a heat map's cells, row by row from the bottom.
    std::vector<double> values;
    std::optional<ColourScale> scale;
};

struct Figure {
    std::vector<std::shared_ptr<const Panel>> panels;
    int columns = 1;
};

} // namespace eigenscope::results
