#include "core/results/figures/standard_figures.hpp"

#include "core/evaluation/retention.hpp"
#include "core/results/figures/robustness_maps.hpp"
#include "core/results/recipes/layouts.hpp"
#include "core/results/wording/lists.hpp"

#include <algorithm>

namespace eigenscope::results {
namespace {

constexpr std::size_t most_reported_groups = 9;

/// Rows of more than four maps would be too small to read, so a longer row of the window's layout is wrapped.
FigureSpec wrapped_maps(const Contents& contents, const RunSelection& selection) {
    FigureSpec maps = map_layout(contents, selection, most_reported_groups);
    maps.columns = maps.columns > 4 ? 4 : maps.columns;
    return maps;
}

bool has_steps(const Contents& contents, const RunSelection& selection) {
    return std::ranges::any_of(leading_runs(contents, selection),
                               [&](const std::string& id) { return contents.run(id).record->total_steps > 0; });
}

FigureSpec layer_changes(const Contents& contents, const RunSelection& selection) {
    FigureSpec spec = layer_layout(contents, selection, most_reported_groups);
    spec.name = "layers-change";
    for (PanelSpec& panel : spec.panels) {
        panel.pooling = "mean";
        panel.scaling = "change";
        panel.all_seeds = true;
    }
    return spec;
}

/// Each retention task's score, and then the neighbours kept on the general set. Probed tasks have only two steps.
FigureSpec retention_curves(const Contents& contents, const RunSelection& selection) {
    FigureSpec spec{.name = "retention-over-steps", .selection = selection, .columns = 2};
    for (const std::string& id : leading_runs(contents, selection)) {
        for (const store::ValueKey& key : evaluation::retention_keys(*contents.run(id).record, {})) {
            if (std::ranges::count(spec.panels, key.set, &PanelSpec::task) == 0) {
                spec.panels.push_back({.quantity = std::string(retention_score), .task = key.set});
            }
        }
    }
    if (!spec.panels.empty()) {
        spec.panels.push_back({.quantity = evaluation::neighbours_kept});
    }
    return spec;
}

std::vector<FigureSpec> comparison_figures(const Contents& contents, const RunSelection& selection) {
    std::vector<std::string> runs = leading_runs(contents, selection);
    runs.resize(std::min(runs.size(), most_reported_groups));
    FigureSpec maps = before_and_after(contents, selection, runs);
    maps.name = "maps";
    return {maps,
            {"spectrum", selection, {{.kind = "spectrum", .log = true}}},
            {"layers", selection, {{.kind = "profile", .quantity = "rankme"}}}};
}

FigureSpec on_a_page(FigureSpec spec, spec::Pooling pooling) {
    for (PanelSpec& panel : spec.panels) {
        panel.pooling = pooling == spec::Pooling::mean && panel.pooling.empty() ? "mean" : panel.pooling;
    }
    spec.page = presets()[spec.panels.size() > 1 ? 1 : 0].page;
    return spec;
}

std::vector<FigureSpec> with_defaults(std::vector<FigureSpec> specs, const Contents& contents,
                                      const RunSelection& selection) {
    const spec::Pooling pooling = shown_pooling_of(records_of(contents, groups_of(contents, selection)));
    std::ranges::transform(specs, specs.begin(), [&](const FigureSpec& spec) { return on_a_page(spec, pooling); });
    return specs;
}

} // namespace

std::vector<FigureSpec> standard_figures(const Contents& contents, const RunSelection& selection) {
    if (is_comparison(contents, selection)) {
        return with_defaults(comparison_figures(contents, selection), contents, selection);
    }
    std::vector<FigureSpec> specs{{"spectrum", selection, {{.kind = "spectrum", .log = true}}},
                                  layer_layout(contents, selection, most_reported_groups),
                                  wrapped_maps(contents, selection)};
    if (has_steps(contents, selection)) {
        specs.push_back(before_and_after(contents, selection, {leading_runs(contents, selection).front()}));
        specs.push_back(layer_changes(contents, selection));
        specs.push_back(
            {"training", selection, {{.quantity = "task_loss"}, {.quantity = "penalty"}, {.quantity = "score"}}, 3});
        if (FigureSpec retention = retention_curves(contents, selection); !retention.panels.empty()) {
            specs.push_back(std::move(retention));
        }
        specs.push_back({"diversity-over-steps",
                         selection,
                         {{.quantity = "rankme"},
                          {.quantity = "centred_rankme"},
                          {.quantity = "participation_ratio"},
                          {.quantity = "gm_5"},
                          {.quantity = "hm_5"},
                          {.quantity = "mean_norm"}},
                         3});
        specs.push_back({"gradient-ratio", selection, {{.quantity = "gradient_ratio", .log = true}}});
    }
    if (std::ranges::any_of(leading_runs(contents, selection), [&](const std::string& id) {
            return contents.run(id).record->configuration.task.embedding.has_value();
        })) {
        specs.push_back({"pairs",
                         selection,
                         {{.quantity = "alignment"}, {.quantity = "uniformity"}, {.quantity = "separation"}},
                         3});
        specs.push_back({"cosines", selection, {{.kind = "cosines"}}});
    }
    specs = with_defaults(std::move(specs), contents, selection);
    // A challenge set tests the classifier, so its figures show what the head reads.
    for (FigureSpec& spec : challenge_figures(contents, selection)) {
        specs.push_back(
            on_a_page(std::move(spec), head_pooling_of(records_of(contents, groups_of(contents, selection)))));
    }
    return specs;
}

std::string standard_caption(const std::string& name, const Figure& figure) {
    if (name == "training") {
        std::vector<std::string> quantities;
        bool has_bands = false;
        for (const auto& panel : figure.panels) {
            quantities.push_back(panel->y.label);
            for (const Series& series : panel->series) {
                has_bands = has_bands || std::ranges::any_of(series.spread, [](double own) { return own > 0; });
            }
        }
        return fmt::format("{} over training.{}", listed(quantities, "and"),
                           has_bands ? " Bands are one standard deviation over seeds." : "");
    }
    const std::string& projection = analysis::default_projection().title;
    const std::map<std::string, std::string> captions{
        {"spectrum", "The largest eigenvalues of the Gram matrix of the probe rows' vectors, at the end of each run. A "
                     "steeper decay means that the vectors use fewer directions."},
        {"layers", figure.panels.front()->kind == PanelKind::heat
                       ? "RankMe by layer and step, for the one run that each title names."
                       : "RankMe by layer, on the probe rows."},
        {"before-and-after", projection + " of the same texts before and after fine-tuning. Each region is named by "
                                          "the words that set its texts apart."},
        {"layers-change", "The change in RankMe of [MEAN] from step 0, by layer and step. Each panel is the mean over "
                          "the seeds that have the same snapshots, and its title gives their number. Negative values "
                          "mean a loss of rank."},
        {"maps", projection + " of the same texts in the model that each title names. It shows neighbourhoods, not "
                              "distances or sizes. Each region is named by the words that set its texts apart."},
        {"retention-over-steps", "What the model can still do, over training. The general set is model-written and in "
                                 "English. Neighbours are by cosine."},
        {"diversity-over-steps", "The spread of the vectors that the head reads, over training. GM-5 and HM-5 grow "
                                 "with the vectors' length, and the measures in the first row do not."},
        {"pairs", "How near right pairs are (alignment), how evenly all texts are spread (uniformity), and how often a "
                  "right pair has a higher cosine than a wrong one (separation), on the probe rows."},
        {"cosines", "The cumulative distributions of the cosines of right pairs (solid) and of wrong pairs (dashed), "
                    "on the probe rows. The further apart a model's two lines are, the better it tells them apart."},
        {"gradient-ratio",
         "The ratio of the weighted penalty's gradient norm to the task loss's. Far below 1, the penalty has little "
         "effect; far above 1, it overwhelms the task loss."},
        {"challenge-maps", projection +
                               " of each set, coloured by label. Each title gives the accuracy on all rows of the "
                               "set."},
        {"joint-maps",
         projection + " of all the sets together. Colour shows the label, and marker shape shows the set."}};
    return captions.at(name);
}

} // namespace eigenscope::results
