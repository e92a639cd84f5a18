#include "core/snapshot/spectra.hpp"

#include "core/analysis/measures/drift.hpp"
#include "core/analysis/measures/measures.hpp"
#include "core/analysis/measures/spectrum.hpp"
#include "core/analysis/parallel.hpp"
#include "core/spec/pooling.hpp"

#include <algorithm>
#include <mutex>

namespace eigenscope::snapshot {
namespace {

/// From the lowest layer up. Empty if the snapshot has no vectors of that pooling.
std::vector<const Matrix*> vectors_by_layer(const store::SplitSnapshot& snapshot, spec::Pooling pooling) {
    std::vector<const Matrix*> layers;
    layers.reserve(snapshot.layers.size());
    for (const auto& [layer, vectors] : snapshot.layers) {
        layers.push_back(&spec::pooled(vectors, pooling));
    }
    if (const Matrix& top = spec::pooled(snapshot.set, pooling); layers.empty() && !top.empty()) {
        layers.push_back(&top);
    }
    return layers;
}

struct LayerToMeasure {
    const Matrix* vectors;
    /// Null if there is nothing to compare with.
    const Matrix* reference;
    store::LayerSpectrum* result;
};

std::vector<LayerToMeasure> layers_to_measure(store::SplitSnapshot& snapshot, const store::SplitSnapshot* reference) {
    std::vector<LayerToMeasure> layers;
    for (const spec::Pooling pooling : spec::poolings) {
        const auto own = vectors_by_layer(snapshot, pooling);
        auto before = reference != nullptr ? vectors_by_layer(*reference, pooling) : std::vector<const Matrix*>();
        before.resize(own.size());
        auto& spectra = pooling == spec::Pooling::cls ? snapshot.cls_spectra : snapshot.mean_spectra;
        spectra.resize(own.size());
        for (std::size_t layer = 0; layer < own.size(); ++layer) {
            layers.push_back({own[layer], before[layer], &spectra[layer]});
        }
    }
    return layers;
}

} // namespace

void measure_spectra(store::SplitSnapshot& snapshot, const store::SplitSnapshot* reference, const Progress& progress,
                     const FormGram& form_gram) {
    const auto probe_labels = snapshot.set.labels().at(snapshot.probe).classes;
    const auto layers = layers_to_measure(snapshot, reference);
    const auto measure = [&](const LayerToMeasure& layer) {
        auto spectrum = analysis::spectrum(*layer.vectors, form_gram);
        *layer.result = {std::move(spectrum.gram), std::move(spectrum.centred), spectrum.mean_norm,
                         layer.reference != nullptr
                             ? analysis::debiased_cka(*layer.reference, *layer.vectors, form_gram)
                             : store::undefined};
        // These stand in for the vectors of layers that are not kept, and a lone set is always kept.
        if (!snapshot.layers.empty()) {
            layer.result->measures = analysis::measure_for_snapshot({.vectors = layer.vectors, .labels = probe_labels});
        }
    };
    // Each thread holds a few copies of its layer in float64, so large layers are measured one at a time.
    constexpr std::size_t most_values_together = 4'000'000;
    const bool together = !layers.empty() && layers.front().vectors->values.size() <= most_values_together;
    std::mutex reporting;
    std::size_t begun = 0;
    const auto report = [&] {
        const std::scoped_lock lock(reporting);
        progress.advance("Measuring spectra", begun++, layers.size());
    };
    analysis::parallel_ranges(layers.size(), together ? 1 : layers.size() + 1, [&](std::size_t first, std::size_t end) {
        for (auto layer = first; layer < end; ++layer) {
            report();
            measure(layers[layer]);
        }
    });
}

store::Diversity diversity_of(std::size_t rows, const std::vector<double>& gram, double mean_norm) {
    store::Diversity diversity{
        .n = rows,
        .eigenvalues = {gram.begin(), gram.begin() + std::min<std::ptrdiff_t>(std::ssize(gram), 20)},
        .rankme = analysis::rankme(gram),
        .top10_share = analysis::top_share(gram, 10),
        .mean_norm = mean_norm};
    for (const int k : {5, 10, 20}) {
        diversity.gm[k] = analysis::geometric_mean(gram, k);
        diversity.hm[k] = analysis::harmonic_mean(gram, k);
    }
    return diversity;
}

} // namespace eigenscope::snapshot
