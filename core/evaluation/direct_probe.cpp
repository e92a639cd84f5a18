#include "core/analysis/directprobe/direct_probe.hpp"

#include "core/evaluation/evaluation.hpp"
#include "core/snapshot/encoded_split.hpp"

#include <cmath>

namespace eigenscope::evaluation {
namespace {

std::vector<Result> clusters_of_splits(const Inputs& inputs) {
    std::vector<Result> results;
    for (const auto& [name, split] : inputs.snapshot) {
        if (name == spec::holdout_split) {
            continue;
        }
        const auto found =
            analysis::direct_probe(split.set.cls, split.set.label, snapshot::naming_split(inputs.progress, name));
        double least_distance = store::undefined;
        for (const auto& pair : found.distances) {
            least_distance = std::fmin(least_distance, pair.distance);
        }
        results.push_back({name,
                           {{"clusters", static_cast<double>(found.clusters.size())},
                            {"least_distance", least_distance},
                            {"conflicts", static_cast<double>(found.conflicts.size())}}});
    }
    return results;
}

bool asks_for_direct_probe(const store::RunRecord& run) {
    return run.configuration.task.direct_probe &&
           store::kind_of(run.configuration.task).has(spec::Capability::class_labels);
}

} // namespace

Evaluation declare_direct_probe() {
    using enum analysis::Better;
    return {.name = "direct_probe",
            .value_names = "{quantity}",
            .meaning = "With `direct_probe = true`, what DirectProbe finds in the top layer's [CLS] vectors.",
            .quantities = {{"clusters", "Clusters", neither,
                            "The number of clusters. One for each label means that the labels are linearly separable."},
                           {"least_distance", "Least distance between hulls", neither,
                            "The smallest distance between the convex hulls of two clusters with different labels."},
                           {"conflicts", "Identical points with different labels", neither,
                            "The number of cases in which identical vectors have different labels."}},
            .applies = asks_for_direct_probe,
            .compute = clusters_of_splits};
}

} // namespace eigenscope::evaluation
