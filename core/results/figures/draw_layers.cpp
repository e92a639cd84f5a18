#include "core/base/strings.hpp"
#include "core/results/figures/draw.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

/// Row by row from layer 0. NaN where the run has no snapshot at that step.
std::vector<double> layer_cells(const Source& source, const PanelSpec& spec, const std::string& id,
                                const std::vector<int>& steps, const Progress& progress) {
    const RunState& run = source.contents->run(id);
    const analysis::Measure& measure = analysis::find_measure(spec.quantity);
    std::vector<double> cells;
    for (int layer = 0; layer <= run.record->configuration.model.layers; ++layer) {
        for (const int step : steps) {
            Place place = spec.place(id, step);
            place.layer = layer;
            cells.push_back(run.snapshot_at(step) == step ? source.cache->measure(place, *run.record, measure, progress)
                                                          : store::undefined);
        }
    }
    if (spec.scaling == "change") {
        // Backwards, so that each row's first cell is the last to be overwritten.
        for (std::size_t cell = cells.size(); cell-- > 0;) {
            const double start = cells[cell - cell % steps.size()];
            cells[cell] = start != 0 ? 100 * (cells[cell] - start) / std::abs(start) : store::undefined;
        }
    } else if (spec.scaling != "raw") {
        throw InputError("{}", unknown_name_message("scaling", spec.scaling, {"raw", "change"}));
    }
    return cells;
}

void widen(ColourScale& scale, const std::vector<double>& cells) {
    for (const double cell : cells) {
        if (std::isfinite(cell)) {
            scale.low = std::min(scale.low, scale.diverging ? -std::abs(cell) : cell);
            scale.high = std::max(scale.high, scale.diverging ? std::abs(cell) : cell);
        }
    }
}

} // namespace

Panel draw_layers(const Source& source, const PanelSpec& spec, const Progress& progress) {
    const RunState& run = source.contents->run(spec.run);
    Panel panel{.kind = PanelKind::heat,
                .title = run_label(*source.contents, source.selection, spec.run),
                .x = {.label = "Step"},
                .y = {.label = "Layer"}};
    const std::string& title = analysis::find_measure(spec.quantity).title;
    const Place first = spec.place(spec.run, 0);
    const bool relative = spec.scaling == "change";
    const bool difference = !spec.minus.empty();
    ColourScale scale{relative ? "Change in " + title + " (%)" : title + " of " + vectors_name(first), INFINITY,
                      -INFINITY, relative || difference};
    panel.values = layer_cells(source, spec, spec.run, run.snapshots, progress);
    if (difference) {
        const std::vector<double> other = layer_cells(source, spec, spec.minus, run.snapshots, progress);
        if (other.size() != panel.values.size()) {
            throw InputError("the runs {} and {} have different numbers of layers", spec.run, spec.minus);
        }
        std::ranges::transform(panel.values, other, panel.values.begin(), std::minus());
        panel.title += " − " + run_label(*source.contents, source.selection, spec.minus);
        scale.label = relative ? "Difference (points)" : "Difference in " + title;
    }
    widen(scale, panel.values);
    if (scale.low > scale.high) {
        panel.values.clear();
        panel.message = run.snapshots.empty() || difference
                            ? "Each layer at each snapshot appears here once the run has begun."
                            : title + " does not apply to these rows, or their vectors were not stored.";
        return panel;
    }
    // One scale for all methods, so that the same colour is the same value in maps side by side.
    for (const std::string& id :
         difference ? std::vector<std::string>() : leading_runs(*source.contents, source.selection)) {
        widen(scale, layer_cells(source, spec, id, source.contents->run(id).snapshots, progress));
    }
    panel.scale = scale;
    for (const int step : run.snapshots) {
        panel.x.categories.push_back(std::to_string(step));
    }
    for (int layer = 0; layer <= run.record->configuration.model.layers; ++layer) {
        panel.y.categories.push_back(std::to_string(layer));
    }
    panel.note = rows_note(source.cache->outline(first)->probe.size(), run.record->configuration.model.hidden_size);
    return panel;
}

} // namespace eigenscope::results
