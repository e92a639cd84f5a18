#include "core/results/figures/clusters.hpp"

#include "core/base/strings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::results {
namespace {

constexpr std::size_t remembered_cluster_values = 4'000'000;
constexpr std::size_t most_coloured_clusters = 7;
constexpr std::size_t most_listed_clusters = 500;

std::vector<int> largest_first(const analysis::DirectProbe& clustering) {
    std::vector<int> order(clustering.clusters.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int cluster) { return clustering.clusters[cluster].size; });
    return order;
}

std::string cluster_label(const analysis::DirectProbe& clustering, int cluster, const Sample& sample) {
    const int label = clustering.clusters[cluster].label;
    return label < std::ssize(sample.label_names) ? sample.label_names[label] : std::to_string(label);
}

} // namespace

std::shared_ptr<const analysis::DirectProbe> direct_probe_at(const Source& source, const VectorAddress& address,
                                                             const Progress& progress) {
    static Memo<analysis::DirectProbe> known(remembered_cluster_values, [](const analysis::DirectProbe& clustering) {
        return clustering.assignment.size() + clustering.distances.size();
    });
    const auto key = source.cache->workspace().path().string() + source.cache->key_of(address);
    return known.get(key, [&] {
        const auto sample = source.cache->sample(address);
        if (sample->vectors.empty()) {
            throw InputError(
                "This snapshot does not hold these vectors. A study's storage settings say which are kept.");
        }
        return analysis::direct_probe(sample->vectors, sample->labels, progress);
    });
}

Table cluster_table(const analysis::DirectProbe& clustering, const Sample& sample) {
    std::vector<double> nearest(clustering.clusters.size(), NAN);
    for (const auto& [a, b, distance] : clustering.distances) {
        nearest[a] = std::fmin(nearest[a], distance);
        nearest[b] = std::fmin(nearest[b], distance);
    }
    auto notes = clustering.notes;
    auto order = largest_first(clustering);
    if (order.size() > most_listed_clusters) {
        order.resize(most_listed_clusters);
        notes.push_back(
            fmt::format("The largest {} are listed; eigenscope directprobe lists all of them.", order.size()));
    }
    Table table{.name = "clusters",
                .title = fmt::format("{} among n = {} rows in d = {} dimensions",
                                     counted(clustering.clusters.size(), "cluster"), sample.vectors.rows,
                                     sample.vectors.columns),
                .caption = notes.empty() ? "One cluster for each label means that the labels are linearly separable."
                                         : join(notes, " "),
                .columns = {"Cluster", "Label", "Rows", "Distance to another label's hull"},
                .label_columns = 2};
    for (const int cluster : order) {
        // Distances get three significant digits, as hulls that nearly touch are the interesting ones.
        const int decimals =
            nearest[cluster] > 0 ? std::max(0, 2 - static_cast<int>(std::floor(std::log10(nearest[cluster])))) : 0;
        table.rows.push_back({{.words = std::to_string(cluster)},
                              {.words = cluster_label(clustering, cluster, sample)},
                              {.value = static_cast<double>(clustering.clusters[cluster].size), .decimals = 0},
                              {.value = nearest[cluster], .decimals = decimals}});
    }
    return table;
}

void colour_by_cluster(Scatter& scatter, const analysis::DirectProbe& clustering, const Sample& sample) {
    const auto order = largest_first(clustering);
    const int coloured = static_cast<int>(std::min(order.size(), most_coloured_clusters));
    std::vector<int> key_of_cluster(order.size(), coloured);
    scatter.keys.clear();
    for (int rank = 0; rank < coloured; ++rank) {
        key_of_cluster[order[rank]] = rank;
        scatter.keys.push_back(
            {.label = fmt::format("{}: {}", order[rank], cluster_label(clustering, order[rank], sample)),
             .colour = rank,
             .of_rows = true});
    }
    if (std::ssize(order) > coloured) {
        scatter.keys.push_back({counted(order.size() - coloured, "smaller cluster"), Key::neutral});
    }
    const int unlabelled = static_cast<int>(scatter.keys.size());
    if (std::ranges::count(clustering.assignment, -1) > 0) {
        scatter.keys.push_back({"(no label)", Key::neutral});
    }
    scatter.groups.clear();
    for (const int cluster : clustering.assignment) {
        scatter.groups.push_back(cluster < 0 ? unlabelled : key_of_cluster[cluster]);
    }
}

} // namespace eigenscope::results
