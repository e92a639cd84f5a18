// The spread of the cosines of right and of wrong pairs, as cumulative distributions.

#include "core/results/figures/draw.hpp"

#include <fmt/format.h>

namespace eigenscope::results {
namespace {

using SeedGeometries = std::vector<analysis::PairGeometry>;

/// The run's latest snapshot of the split up to that step, if it has pairs.
std::optional<store::SnapshotEvent> pairs_up_to(const Source& source, const std::string& run,
                                                const spec::SplitName& split, int step) {
    std::optional<store::SnapshotEvent> latest;
    const auto history = source.cache->history(run);
    for (const store::SnapshotEvent& event : history->snapshots) {
        if (event.split == split && event.pairs && !event.pairs->wrong_cosines.empty() &&
            (step == last_step || event.step <= step)) {
            latest = event;
        }
    }
    return latest;
}

/// Each quantile is the mean over the seeds. The right pairs' line has the method's own key.
void add_distributions(Panel& panel, Key key, const SeedGeometries& seeds) {
    for (const auto cosines : {&analysis::PairGeometry::right_cosines, &analysis::PairGeometry::wrong_cosines}) {
        Series& series = panel.series.emplace_back(key);
        series.is_level = true;
        const std::size_t count = (seeds.front().*cosines).size();
        for (std::size_t quantile = 0; quantile < count; ++quantile) {
            double& cosine = series.x.emplace_back();
            std::ranges::for_each(
                seeds, [&](const auto& seed) { cosine += (seed.*cosines).at(quantile) / std::ssize(seeds); });
            series.y.push_back(100.0 * static_cast<double>(quantile) / static_cast<double>(count - 1));
        }
        key.label += ", wrong pairs";
        ++key.variant;
    }
}

} // namespace

Panel draw_cosines(const Source& source, const PanelSpec& spec) {
    Panel panel{.x = {.label = "Cosine"}, .y = {.label = "Pairs with a lower cosine (%)"}};
    const spec::SplitName split = spec.query({}).split;
    for (const Group& group : groups_of(*source.contents, source.selection)) {
        std::map<int, SeedGeometries> by_step;
        for (const std::string& run : group.runs) {
            if (const auto first = pairs_up_to(source, run, split, 0); first && panel.series.empty()) {
                add_distributions(panel, pretrained_key(), {*first->pairs});
                panel.note = fmt::format("n = {}", first->diversity.mean.n);
            }
            if (const auto event = pairs_up_to(source, run, split, spec.step); event && event->step > 0) {
                // Runs that kept their best steps are averaged although those differ.
                by_step[event->step == source.record(run).best_step ? std::numeric_limits<int>::max() : event->step]
                    .push_back(*event->pairs);
            }
        }
        if (!by_step.empty()) {
            add_distributions(panel, group.key, by_step.rbegin()->second);
        }
    }
    panel.message = panel.series.empty() ? "The cosines appear here once a run on pairs of texts has begun." : "";
    return panel;
}

} // namespace eigenscope::results
