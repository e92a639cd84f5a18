#include "core/results/figures/draw.hpp"

#include "core/base/strings.hpp"
#include "core/results/figures/robustness_maps.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

Panel draw_named_summary(const Source& source, const PanelSpec& spec) {
    const store::StudyRecord& study = source.study();
    for (const Plot& plot : results_of(source).plots) {
        if (plot.name == spec.quantity) {
            Panel panel = draw_summary(study, plot);
            std::erase_if(panel.series,
                          [&](const Series& own) { return source.selection.left_out.contains(own.key.label); });
            return panel;
        }
    }
    return {.message = fmt::format("The study has no results for '{}' yet.", spec.quantity)};
}

Panel draw_kind(const Source& source, const PanelSpec& spec, const Progress& progress, const Preview& preview) {
    if (spec.kind == "curve") {
        return draw_curve(source, spec, progress);
    }
    if (spec.kind == "spectrum") {
        return draw_spectrum(source, spec);
    }
    if (spec.kind == "layers") {
        return draw_layers(source, spec, progress);
    }
    if (spec.kind == "map" && spec.split.find(split_joiner) != std::string::npos) {
        return draw_joint_map(source, spec, progress);
    }
    if (spec.kind == "map") {
        return spec.colour_by == "cluster" ? draw_cluster_map(source, spec, progress, preview)
                                           : draw_map(source, spec, progress, preview);
    }
    if (spec.kind == "summary") {
        return draw_named_summary(source, spec);
    }
    throw InputError("{}", unknown_name_message("panel", spec.kind, {"curve", "spectrum", "layers", "map", "summary"}));
}

} // namespace

std::string vectors_name(const VectorAddress& address) {
    const std::string pooling = spec::pooling_title(address.pooling);
    return address.layer == top_layer ? pooling : fmt::format("{}, layer {}", pooling, address.layer);
}

std::string rows_note(std::size_t rows, std::size_t dimensions) {
    return rows < dimensions ? fmt::format("n = {} < d = {}", rows, dimensions) : fmt::format("n = {}", rows);
}

Panel draw_summary(const store::StudyRecord& study, const Plot& plot) {
    Panel panel{.kind = plot.categories.empty() ? PanelKind::curves : PanelKind::bars,
                .title = plot.subject,
                .note = plot.title,
                .x = {.label = plot.x_label, .categories = plot.categories},
                .y = {.label = plot.y_label}};
    if (plot.x_label == "Step") {
        panel.x.whole = true;
        panel.x.minimum = 0;
    }
    // Lines that are not all the study's series, such as retrained heads, take the colours in turn.
    const bool of_the_study = std::ranges::all_of(
        plot.series, [&](const PlotSeries& series) { return series_colour(study, series.label) != Key::neutral; });
    for (const PlotSeries& series : plot.series) {
        const int colour = of_the_study ? series_colour(study, series.label) : static_cast<int>(panel.series.size());
        panel.series.push_back({{series.label, colour}, series.x, series.y, series.spread});
    }
    return panel;
}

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
    panel.y.minimum = spec.y_minimum;
    panel.y.maximum = spec.y_maximum;
    return panel;
}

Figure draw_figure(Source source, const FigureSpec& spec, const Progress& progress) {
    source.selection = spec.selection;
    locate(*source.contents, source.selection);
    const auto relabel = [&](Key& key) {
        key.label = spec.labels.contains(key.label) ? spec.labels.at(key.label) : key.label;
    };
    Figure figure{.columns = spec.columns};
    for (const PanelSpec& own : spec.panels) {
        Panel panel = draw_panel(source, own, progress);
        std::ranges::for_each(panel.series, relabel, &Series::key);
        std::ranges::for_each(panel.scatter.keys, relabel);
        figure.panels.push_back(std::make_shared<Panel>(std::move(panel)));
    }
    return figure;
}

} // namespace eigenscope::results
