#include "core/base/strings.hpp"
#include "widgets/explore/draw.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::widgets {
namespace {

/// Row by row from layer 0. NaN where the run has no snapshot at that step.
std::vector<double> layer_cells(const Source& source, const PanelRecipe& recipe, const std::string& id,
                                const std::vector<int>& steps, const Progress& progress) {
    const RunState& run = source.contents->run(id);
    const analysis::Measure& measure = analysis::find_measure(recipe.quantity);
    std::vector<double> cells;
    for (int layer = 0; layer <= run.record->configuration.model.layers; ++layer) {
        for (const int step : steps) {
            Place place = recipe.place(id, step);
            place.layer = layer;
            cells.push_back(run.snapshot_at(step) == step
                                ? source.library->measure(place, *run.record, measure, progress)
                                : store::undefined);
        }
    }
    if (recipe.scaling == "change") {
        // Backwards, so that each row's first cell is the last to be overwritten.
        for (std::size_t cell = cells.size(); cell-- > 0;) {
            const double start = cells[cell - cell % steps.size()];
            cells[cell] = start != 0 ? 100 * (cells[cell] - start) / std::abs(start) : store::undefined;
        }
    } else if (recipe.scaling != "raw") {
        throw InputError("{}", unknown_name_message("scaling", recipe.scaling, {"raw", "change"}));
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

Panel draw_layers(const Source& source, const PanelRecipe& recipe, const Progress& progress) {
    const RunState& run = source.contents->run(recipe.run);
    Panel panel{.kind = PanelKind::heat,
                .title = run_label(*source.contents, source.scope, recipe.run),
                .x = {.label = "Step"},
                .y = {.label = "Layer"}};
    const std::string& title = analysis::find_measure(recipe.quantity).title;
    const Place first = recipe.place(recipe.run, 0);
    const bool relative = recipe.scaling == "change";
    const bool difference = !recipe.minus.empty();
    ColourScale scale{relative ? "Change in " + title + " (%)" : title + " of " + vectors_name(first), INFINITY,
                      -INFINITY, relative || difference};
    panel.values = layer_cells(source, recipe, recipe.run, run.snapshots, progress);
    if (difference) {
        const std::vector<double> other = layer_cells(source, recipe, recipe.minus, run.snapshots, progress);
        if (other.size() != panel.values.size()) {
            throw InputError("the runs {} and {} have different numbers of layers", recipe.run, recipe.minus);
        }
        std::ranges::transform(panel.values, other, panel.values.begin(), std::minus());
        panel.title += " − " + run_label(*source.contents, source.scope, recipe.minus);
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
         difference ? std::vector<std::string>() : leading_runs(*source.contents, source.scope)) {
        widen(scale, layer_cells(source, recipe, id, source.contents->run(id).snapshots, progress));
    }
    panel.scale = scale;
    for (const int step : run.snapshots) {
        panel.x.categories.push_back(std::to_string(step));
    }
    for (int layer = 0; layer <= run.record->configuration.model.layers; ++layer) {
        panel.y.categories.push_back(std::to_string(layer));
    }
    panel.note = rows_note(source.library->outline(first)->probe.size(), run.record->configuration.model.hidden_size);
    return panel;
}

} // namespace eigenscope::widgets
