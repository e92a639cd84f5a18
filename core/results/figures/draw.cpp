#include "core/results/figures/draw.hpp"

#include "core/base/strings.hpp"
#include "core/results/display/front.hpp"
#include "core/results/figures/robustness_maps.hpp"
#include "core/results/query/profiles.hpp"
#include "core/results/tables/study_results.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

Panel draw_summary(const Source& source, const PanelSpec& spec, const Progress& progress) {
    std::optional<SummaryFigure> figure = summary_named(source, spec.quantity, progress);
    if (!figure) {
        return {.message = fmt::format("The study has no results for '{}' yet.", spec.quantity)};
    }
    std::erase_if(figure->panel.series,
                  [&](const Series& own) { return source.selection.left_out.contains(own.key.label); });
    renew_front(figure->panel);
    return std::move(figure->panel);
}

Panel draw_kind(const Source& source, const PanelSpec& spec, const Progress& progress, const Preview& preview) {
    if (spec.kind == "curve") {
        return draw_curve(source, spec, progress);
    }
    if (spec.kind == "spectrum") {
        return draw_spectrum(source, spec);
    }
    if (spec.kind == "cosines") {
        return draw_cosines(source, spec);
    }
    if (spec.kind == "layers") {
        return draw_layers(source, spec, progress);
    }
    if (spec.kind == "profile") {
        Query query = spec.query(spec.quantity);
        query.step = spec.step;
        return layer_profiles(source, query, progress);
    }
    if (spec.kind == "map" && spec.split.find(split_joiner) != std::string::npos) {
        return draw_joint_map(source, spec, progress);
    }
    if (spec.kind == "map") {
        return spec.colour_by == "cluster" ? draw_cluster_map(source, spec, progress, preview)
                                           : draw_map(source, spec, progress, preview);
    }
    if (spec.kind == "summary") {
        return draw_summary(source, spec, progress);
    }
    throw InputError("{}",
                     unknown_name_message("panel", spec.kind,
                                          {"curve", "spectrum", "cosines", "layers", "profile", "map", "summary"}));
}

} // namespace

Panel draw_panel(const Source& source, const PanelSpec& spec, const Progress& progress, const Preview& preview) {
    Panel panel = draw_kind(source, spec, progress, preview);
    panel.note += panel.why_apart.empty() ? "" : (panel.note.empty() ? "" : "; ") + panel.why_apart;
    // A t-SNE map has no ticks, so only the note can show that it is cropped.
    if (!panel.scatter.points.empty() && (spec.x_minimum || spec.x_maximum || spec.y_minimum || spec.y_maximum)) {
        panel.note += "; cropped";
    }
    panel.title = spec.title.value_or(panel.title);
    panel.x.label = spec.x_label.value_or(panel.x.label);
    panel.y.label = spec.y_label.value_or(panel.y.label);
    panel.y.log = spec.log && !panel.series.empty();
    panel.x.minimum = spec.x_minimum ? spec.x_minimum : panel.x.minimum;
    panel.x.maximum = spec.x_maximum;
    panel.y.minimum = spec.y_minimum || spec.kind != "profile" ? spec.y_minimum : panel.y.minimum;
    panel.y.maximum = spec.y_maximum;
    return panel;
}

Panel draw_provided_panel(const Source& source, const PanelSpec& spec, const store::LayerProvider& provide,
                          const Progress& progress, const Preview& preview) {
    Panel panel = draw_panel(source, spec, progress, preview);
    if (panel.missing.empty()) {
        return panel;
    }
    progress.advance("Computing the vectors from the weights", 0, 0);
    for (const store::ComputedLayers& layers : panel.missing) {
        provide(layers, progress);
    }
    return draw_panel(source, spec, progress, preview);
}

Figure draw_figure(Source source, const FigureSpec& spec, const store::LayerProvider& provide,
                   const Progress& progress) {
    source.selection = spec.selection;
    locate(*source.contents, source.selection);
    const auto relabel = [&](Key& key) {
        key.label = spec.labels.contains(key.label) ? spec.labels.at(key.label) : key.label;
    };
    Figure figure{.columns = spec.columns};
    for (const PanelSpec& own : spec.panels) {
        Panel panel = draw_provided_panel(source, own, provide, progress);
        std::ranges::for_each(panel.series, relabel, &Series::key);
        std::ranges::for_each(panel.scatter.keys, relabel);
        for (RegionLabel& region : panel.scatter.regions) {
            region.text = spec.labels.contains(region.text) ? spec.labels.at(region.text) : region.text;
        }
        figure.panels.push_back(std::make_shared<Panel>(std::move(panel)));
    }
    return figure;
}

} // namespace eigenscope::results
