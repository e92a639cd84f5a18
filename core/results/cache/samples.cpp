#include "core/analysis/measures/centres.hpp"
#include "core/analysis/measures/class_geometry.hpp"
#include "core/base/files.hpp"
#include "core/base/matrix_rows.hpp"
#include "core/results/cache/snapshot_cache.hpp"
#include "core/spec/splits.hpp"
#include "core/spec/storage.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

// The part of the cache that reads a snapshot's vectors.
namespace eigenscope::results {

namespace {

Matrix picked(const Matrix& matrix, const std::vector<std::int64_t>& rows) {
    return matrix.empty() ? Matrix(0, matrix.columns) : rows_at(matrix, rows);
}

template <typename Item>
std::vector<Item> picked(const std::vector<Item>& items, const std::vector<std::int64_t>& rows) {
    std::vector<Item> result(items.empty() ? 0 : rows.size());
    for (std::size_t row = 0; row < result.size(); ++row) {
        result[row] = items.at(rows[row]);
    }
    return result;
}

/// The position in `sorted` of each item of `wanted`. Empty if any is missing.
template <typename Item>
std::vector<std::int64_t> positions_in(const std::vector<std::int64_t>& sorted, const std::vector<Item>& wanted) {
    std::vector<std::int64_t> positions;
    for (const std::int64_t item : wanted) {
        const auto found = std::ranges::lower_bound(sorted, item);
        if (found == sorted.end() || *found != item) {
            return {};
        }
        positions.push_back(found - sorted.begin());
    }
    return positions;
}

Matrix answers_of(const store::SplitSnapshot& snapshot, const Matrix& vectors, std::vector<std::int64_t> rows) {
    rows = positions_in(snapshot.probe, rows);
    if (snapshot.pairs.rows != 2 * snapshot.probe.size() || snapshot.pairs.columns != vectors.columns || rows.empty() ||
        vectors.empty() || !(analysis::mean_cosine(vectors, rows_at(snapshot.pairs, rows)) > 0.999)) {
        return {};
    }
    std::ranges::for_each(rows, [&](std::int64_t& row) { row += std::ssize(snapshot.probe); });
    return rows_at(snapshot.pairs, rows);
}

} // namespace

std::vector<std::int64_t> probe_rows_in(const store::SplitSnapshot& snapshot, const VectorAddress& address) {
    return address.probe_rows == 0
               ? snapshot.probe
               : positions_in(snapshot.index, spec::probe_positions(address.split_rows, address.probe_rows));
}

std::shared_ptr<const Sample> SnapshotCache::sample(const VectorAddress& address) {
    return samples_.get(key_of(address), [&]() -> Sample {
        const auto known = outline(address);
        if (known->cls_spectra.empty()) {
            return {};
        }
        const bool top = address.layer == top_layer || address.layer + 1 == std::ssize(known->cls_spectra);
        store::SplitSnapshot snapshot = store::read_snapshot(
            file_of(address), address.split, top ? store::SnapshotParts::top_layer : store::SnapshotParts::all);
        const store::EmbeddingSet& set = snapshot.set;
        std::vector<std::int64_t> rows = probe_rows_in(snapshot, address);
        if (address.all_rows && top) {
            rows.resize(snapshot.index.size());
            std::iota(rows.begin(), rows.end(), 0);
        }
        if (std::ranges::any_of(rows, [&](std::size_t row) { return row >= set.label.size(); })) {
            throw InputError("the snapshot {} of the run {} is damaged: it lacks probe rows", address.step,
                             address.run);
        }
        if (!top && !snapshot.layers.contains(address.layer) &&
            std::filesystem::exists(computed_layers_path(address))) {
            snapshot.layers = read_computed(address).layers;
        }
        // Lower layers hold the probe rows alone.
        const Matrix& all =
            top ? spec::pooled(set, address.pooling) : spec::pooled(snapshot.layers[address.layer], address.pooling);
        Sample found{.vectors = picked(all, top ? rows : positions_in(snapshot.probe, rows)),
                     .examples = picked(snapshot.index, rows),
                     .labels = picked(set.label, rows),
                     .label_names = set.label_names,
                     .predictions = picked(set.prediction, rows),
                     .logits = picked(set.logits, rows),
                     .logit_names = set.logit_names,
                     .targets = picked(set.target, rows),
                     .estimates = picked(set.estimate, rows)};
        found.answers = top ? answers_of(snapshot, found.vectors, rows) : Matrix();
        return found;
    });
}

std::shared_ptr<const Sample> SnapshotCache::reference_sample(const VectorAddress& address,
                                                              const store::RunRecord& run) {
    // Between the first and the last step, "all rows" are the probe rows.
    if (const std::optional<VectorAddress> reference = reference_of(address, run)) {
        for (const VectorAddress& earlier :
             {*reference, {reference->run, 0, address.split, address.pooling, address.layer}}) {
            if (auto before = sample(earlier); before->examples == sample(address)->examples) {
                return before;
            }
        }
    }
    return std::make_shared<Sample>();
}

} // namespace eigenscope::results
