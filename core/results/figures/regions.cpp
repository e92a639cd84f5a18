#include "core/results/figures/regions.hpp"

#include "core/analysis/projection/density.hpp"
#include "core/base/strings.hpp"
#include "core/results/recipes/region_names.hpp"

#include <algorithm>

namespace eigenscope::results {

namespace {

struct Landscape {
    std::vector<RegionLabel> labels;
    std::vector<analysis::Map> contours;

    std::size_t bytes() const { return 200 * labels.size() + 2000 * contours.size(); }
};

Landscape landscape_of(const Scatter& scatter, const Vocabulary& vocabulary) {
    constexpr std::size_t words_per_label = 3;
    constexpr std::size_t fewest_for_contours = 500;
    Landscape landscape;
    for (const analysis::Region& region : analysis::regions_of(scatter.points)) {
        std::vector<std::int64_t> examples(region.points.size());
        std::ranges::transform(region.points, examples.begin(),
                               [&](std::size_t point) { return scatter.examples[point]; });
        const std::string words = join(vocabulary.distinctive(examples, words_per_label));
        const auto is_repeat = [&](const RegionLabel& other) {
            return other.bandwidth == region.bandwidth && other.words == words;
        };
        if (!words.empty() && std::ranges::none_of(landscape.labels, is_repeat)) {
            landscape.labels.push_back({region.peak, region.bandwidth, words, words});
        }
    }
    if (scatter.points.size() >= fewest_for_contours) {
        landscape.contours = analysis::density_contours(scatter.points);
    }
    return landscape;
}

} // namespace

void add_regions(Scatter& scatter, const Source& source, const store::RowsRef& rows, const std::string& key) {
    const auto landscape = source.cache->derived(
        "regions of " + key + rows.file, [&] { return landscape_of(scatter, *source.cache->vocabulary(rows)); });
    scatter.regions = landscape->labels;
    scatter.contours = landscape->contours;
    const RegionNames names = region_names(source.cache->workspace(), source.selection.study);
    for (RegionLabel& label : scatter.regions) {
        label.text = names.contains(label.words) ? names.at(label.words) : label.text;
    }
}

} // namespace eigenscope::results
