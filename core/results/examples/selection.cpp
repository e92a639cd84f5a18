#include "core/results/examples/selection.hpp"

#include "core/analysis/neighbours.hpp"
#include "core/analysis/stats/statistics.hpp"
#include "core/results/examples/text_groups.hpp"
#include "core/results/recipes/layouts.hpp"
#include "core/store/scoring.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {

namespace {

/// Where those of the examples that it has stand in a sorted list.
std::vector<std::uint32_t> places_in(const std::vector<std::int64_t>& sorted, std::span<const std::int64_t> examples) {
    std::vector<std::uint32_t> places;
    for (const std::int64_t example : examples) {
        if (const auto found = std::ranges::lower_bound(sorted, example); found != sorted.end() && *found == example) {
            places.push_back(found - sorted.begin());
        }
    }
    return places;
}

double spread_of(const Sample& sample, const std::vector<std::int64_t>& examples) {
    if (sample.vectors.empty()) {
        return store::undefined;
    }
    return (1 - analysis::mean_pair_cosine(sample.vectors, places_in(sample.examples, examples))) /
           (1 - analysis::mean_pair_cosine(sample.vectors, analysis::sampled_rows(sample.vectors.rows, 20'000)));
}

double score_on_examples(const Source& source, const VectorAddress& address,
                         const std::vector<std::int64_t>& examples) {
    const Member member = source.member(address.run);
    if (address.step < 0 || !member.has_split(address.split)) {
        return store::undefined;
    }
    const auto snapshot = source.cache->outline(address);
    const store::EmbeddingSet& set = snapshot->set;
    std::vector<std::uint32_t> places = places_in(snapshot->index, examples);
    std::erase_if(places, [&](std::size_t place) { return set.target.empty() && set.label.at(place) < 0; });
    if (!set.is_scored() || places.empty()) {
        return store::undefined;
    }
    const store::Scorer scorer(member.run().configuration.task, address.split);
    return analysis::score_in(scorer.scores(set.labels().at(places), set.predictions().at(places)),
                              member.metric(address.split));
}

std::vector<std::int64_t> examples_of(const Sample& sample, const std::vector<analysis::Neighbour>& neighbours) {
    std::vector<std::int64_t> examples(neighbours.size());
    std::ranges::transform(neighbours, examples.begin(),
                           [&](const analysis::Neighbour& own) { return sample.examples[own.row]; });
    return examples;
}

} // namespace

std::vector<std::pair<std::string, PanelSpec>> maps_like(const Source& source, const PanelSpec& map) {
    std::vector<std::pair<std::string, PanelSpec>> maps;
    const std::vector<Group> groups = groups_of(*source.contents, source.selection);
    std::vector<std::string> runs = leading_runs(*source.contents, source.selection);
    // The map's own run stands for its method.
    for (std::size_t group = 0; group < groups.size(); ++group) {
        runs[group] = std::ranges::count(groups[group].runs, map.run) > 0 && map.step != 0 ? map.run : runs[group];
    }
    for (const PanelSpec& usual : before_and_after(*source.contents, source.selection, runs).panels) {
        PanelSpec own = map;
        own.run = usual.run;
        own.step = usual.step == 0 || map.step == 0 ? usual.step : map.step;
        const auto group = std::ranges::find(runs, own.run) - runs.begin();
        if (source.contents->run(own.run).snapshot_at(own.step) >= 0) {
            maps.emplace_back(usual.step == 0            ? "Pre-trained"
                              : group < std::ssize(runs) ? groups[group].key.label
                                                         : run_label(*source.contents, source.selection, own.run),
                              own);
        }
    }
    return maps;
}

SelectionSummary summarise_selection(const Source& source, const PanelSpec& map,
                                     const std::vector<std::int64_t>& examples) {
    const Member member = source.member(map.run);
    const store::RowsRef rows = member.rows(map.split);
    SelectionSummary summary{label_counts(member, *source.cache->rows(rows), examples),
                             source.cache->vocabulary(rows)->distinctive(examples, 8)};
    if (map.split != spec::train_split && !member.run().is_opened()) {
        summary.metric = &analysis::find_metric(member.metric(map.split));
    }
    const std::vector<Group> groups = groups_of(*source.contents, source.selection);
    for (const auto& [label, own] : maps_like(source, map)) {
        const auto group = std::ranges::find(groups, label, [](const Group& other) { return other.key.label; });
        std::vector<double> scores;
        for (const std::string& id : own.step == 0 || group == groups.end() ? std::vector{own.run} : group->runs) {
            scores.push_back(summary.metric != nullptr
                                 ? score_on_examples(source,
                                                     {id, source.contents->run(id).snapshot_at(own.step), map.split},
                                                     examples)
                                 : NAN);
        }
        std::erase_if(scores, [](double score) { return std::isnan(score); });
        summary.models.push_back(
            {label, analysis::mean(scores), spread_of(*source.cache->sample(own.address(source)), examples)});
    }
    return summary;
}

std::vector<std::int64_t> nearest_examples(const Source& source, const VectorAddress& address, std::int64_t example) {
    const auto sample = source.cache->sample(address);
    const std::vector<std::uint32_t> place = places_in(sample->examples, {&example, 1});
    return place.empty() || sample->vectors.empty()
               ? std::vector<std::int64_t>()
               : examples_of(*sample,
                             analysis::neighbours_of(sample->vectors, place.front(), analysis::compared_neighbours));
}

std::vector<std::int64_t> nearest_examples(const Source& source, const VectorAddress& address,
                                           std::span<const float> vector) {
    const auto sample = source.cache->sample(address);
    return sample->vectors.empty()
               ? std::vector<std::int64_t>()
               : examples_of(*sample, analysis::neighbours_of(sample->vectors, vector, analysis::compared_neighbours));
}

} // namespace eigenscope::results
