#include "core/run/encoded_split.hpp"

#include "core/analysis/measures/centres.hpp"
#include "core/analysis/measures/drift.hpp"
#include "core/analysis/measures/measures.hpp"
#include "core/analysis/measures/spectrum.hpp"
#include "core/analysis/parallel.hpp"
#include "core/base/random.hpp"
#include "core/spec/storage.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

namespace eigenscope::run {
namespace {

using Positions = std::vector<std::size_t>;

/// Reports a pass as part of `total` rows, of which `earlier` were encoded before it.
Progress as_part(const Progress& whole, std::size_t earlier, std::size_t total) {
    Progress part = whole;
    part.on_advance = [&whole, earlier, total](std::string_view activity, std::uint64_t done, std::uint64_t /*own*/) {
        whole.advance(activity, earlier + done, total);
    };
    return part;
}

/// Puts an encoding's top layer and logits into the set's rows at `targets`.
void place(const spec::Encoding& encoding, const Positions& targets, store::EmbeddingSet& set) {
    const auto copy = [&](const Matrix& source, Matrix& destination) {
        if (destination.empty()) {
            destination = Matrix(set.label.size(), source.columns);
        }
        for (std::size_t row = 0; row < source.rows; ++row) {
            std::ranges::copy(source.row(row), destination.row(targets[row]).begin());
        }
    };
    copy(encoding.top().cls, set.cls);
    copy(encoding.top().mean, set.mean);
    copy(encoding.logits, set.logits);
}

store::LayerSpectrum layer_spectrum(const Matrix& vectors, const Matrix* pretrained, std::span<const int> labels,
                                    const FormGram& form_gram) {
    auto spectrum = analysis::spectrum(vectors, form_gram);
    return {std::move(spectrum.gram), std::move(spectrum.centred), spectrum.mean_norm,
            analysis::debiased_cka(pretrained != nullptr ? *pretrained : vectors, vectors, form_gram),
            analysis::measure_for_snapshot({.vectors = &vectors, .labels = labels})};
}

template <typename Index>
std::vector<Index> counting(std::size_t count) {
    std::vector<Index> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

} // namespace

store::SplitSnapshot encode_split(const train::LoadedModel& model, int top_layer, const store::Split& split,
                                  const TokenisedRows& rows, Coverage coverage, const Progress& progress) {
    const auto encode = [&](const Positions& positions, const std::vector<int>& layers, const Progress& part) {
        std::vector<spec::Tokens> tokens;
        tokens.reserve(positions.size());
        for (const auto position : positions) {
            tokens.push_back(rows.tokens[position]);
        }
        return model.encode(tokens, layers, part, rows.padded_length);
    };
    return encode_split(encode, top_layer, split, rows, coverage, progress);
}

store::SplitSnapshot encode_split(const RowEncoder& encode, int top_layer, const store::Split& split,
                                  const TokenisedRows& rows, Coverage coverage, const Progress& progress) {
    const auto probe = spec::probe_positions(rows.rows.size(), split.probe_rows);
    const auto covered = coverage == Coverage::all_rows ? counting<std::size_t>(rows.rows.size()) : probe;
    const auto probe_in_set = coverage == Coverage::all_rows ? probe : counting<std::size_t>(probe.size());

    store::SplitSnapshot snapshot{.set = {.label_names = split.label_names},
                                  .index = {covered.begin(), covered.end()},
                                  .probe = {probe_in_set.begin(), probe_in_set.end()}};
    auto labels = rows.labels.at(covered);
    const bool has_classes = labels.values.empty();
    snapshot.set.label = has_classes ? std::move(labels.classes) : std::vector(covered.size(), -1);
    snapshot.set.target = std::move(labels.values);
    for (const auto position : covered) {
        snapshot.set.row.push_back(rows.rows[position].row);
    }
    // All layers of all rows would take gigabytes, so the rows that are not probe rows get a separate pass.
    auto encoding = encode(probe, counting<int>(top_layer), as_part(progress, 0, covered.size()));
    place(encoding, probe_in_set, snapshot.set);
    Positions rest;
    std::ranges::set_difference(covered, probe, std::back_inserter(rest));
    if (!rest.empty()) {
        place(encode(rest, {}, as_part(progress, probe.size(), covered.size())), rest, snapshot.set);
    }

    snapshot.centres =
        analysis::label_centres(snapshot.set.cls, snapshot.set.label, has_classes ? split.label_names.size() : 0);
    snapshot.layers = std::move(encoding.layers);
    return snapshot;
}

void measure_spectra(store::SplitSnapshot& snapshot, const store::SplitSnapshot* pretrained, const Progress& progress,
                     const FormGram& form_gram) {
    const auto probe_labels = snapshot.set.labels().at(snapshot.probe).classes;
    const std::size_t count = snapshot.layers.size();
    snapshot.cls_spectra.resize(count);
    snapshot.mean_spectra.resize(count);
    // Each thread holds a few copies of its layer in float64, so large layers are measured one at a time.
    constexpr std::size_t most_values_together = 4'000'000;
    const bool together = count > 0 && snapshot.layers.begin()->second.cls.values.size() <= most_values_together;
    std::mutex reporting;
    std::size_t begun = 0;
    const auto report = [&] {
        const std::scoped_lock lock(reporting);
        progress.advance("Measuring spectra", begun++, 2 * count);
    };
    analysis::parallel_ranges(2 * count, together ? 1 : 2 * count + 1, [&](std::size_t first, std::size_t end) {
        for (auto task = first; task < end; ++task) {
            report();
            const auto& [layer, vectors] = *std::next(snapshot.layers.begin(), task / 2);
            const auto pooled = task % 2 == 0 ? &spec::LayerVectors::cls : &spec::LayerVectors::mean;
            (task % 2 == 0 ? snapshot.cls_spectra : snapshot.mean_spectra)[task / 2] = layer_spectrum(
                vectors.*pooled, pretrained != nullptr ? &(pretrained->layers.at(layer).*pooled) : nullptr,
                probe_labels, form_gram);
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

} // namespace eigenscope::run
