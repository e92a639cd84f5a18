#include "core/results/cache/snapshot_cache.hpp"

#include "core/analysis/measures/centres.hpp"
#include "core/analysis/measures/class_geometry.hpp"
#include "core/base/files.hpp"
#include "core/base/matrix_rows.hpp"
#include "core/spec/splits.hpp"
#include "core/spec/storage.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::results {
namespace {

constexpr std::size_t megabyte = 1 << 20;

const store::LayerSpectrum* layer_of(const store::SplitSnapshot& snapshot, const VectorAddress& address) {
    const auto& spectra = address.pooling == spec::Pooling::cls ? snapshot.cls_spectra : snapshot.mean_spectra;
    const std::size_t layer = address.layer == top_layer ? spectra.size() - 1 : address.layer;
    return layer < spectra.size() ? &spectra[layer] : nullptr;
}

std::size_t outline_bytes(const store::SplitSnapshot& snapshot) {
    const std::size_t eigenvalues = snapshot.cls_spectra.empty() ? 0 : snapshot.cls_spectra[0].gram.size();
    return 1024 + 32 * eigenvalues * snapshot.cls_spectra.size() + 32 * snapshot.index.size() +
           4 * (snapshot.set.logits.values.size() + 2 * snapshot.set.target.values.size());
}

std::size_t centres_bytes(const std::map<std::string, Matrix>& by_split) {
    std::size_t bytes = 256;
    for (const auto& [split, centres] : by_split) {
        bytes += 4 * centres.values.size();
    }
    return bytes;
}

std::size_t rows_bytes(const std::vector<store::Row>& rows) {
    std::size_t bytes = 0;
    for (const store::Row& row : rows) {
        bytes += sizeof(row) + row.text.size() + (row.text_pair ? row.text_pair->size() : 0) + 128 * row.columns.size();
    }
    return bytes;
}

} // namespace

struct SnapshotCache::FollowedHistory {
    explicit FollowedHistory(std::filesystem::path path) : reader(std::move(path)) {
        reader.poll();
        latest = std::make_shared<store::History>(reader.history());
    }

    std::mutex mutex;
    store::EventReader reader;
    std::shared_ptr<const store::History> latest;
};

std::string vectors_name(const VectorAddress& address) {
    const std::string pooling = spec::pooling_title(address.pooling);
    return address.layer == top_layer ? pooling : fmt::format("{}, layer {}", pooling, address.layer);
}

std::optional<VectorAddress> reference_of(VectorAddress address, const store::RunRecord& run) {
    address.step = 0;
    if (!run.origin.compared_with.empty()) {
        address.run = run.origin.compared_with;
        return address;
    }
    return run.total_steps > 0 ? std::optional(address) : std::nullopt;
}

// Budgets are in bytes. A history is charged for its size when first read, plus room to grow while its run trains.
SnapshotCache::SnapshotCache(store::Workspace workspace)
    : workspace_(std::move(workspace)),
      histories_(256 * megabyte,
                 [](const auto& followed) {
                     return megabyte + 2 * sizeof(store::StepEvent) * followed->latest->steps.size();
                 }),
      rows_(128 * megabyte, rows_bytes), outlines_(128 * megabyte, outline_bytes),
      predictions_(
          64 * megabyte,
          [](const store::Predictions& read) { return 256 + 8 * (read.label.size() + read.target.values.size()); }),
      centres_(64 * megabyte, centres_bytes),
      samples_(384 * megabyte,
               [](const Sample& sample) {
                   return 1024 + 4 * (sample.vectors.values.size() + sample.answers.values.size());
               }),
      spectra_(32 * megabyte, [](const analysis::Spectrum& spectrum) { return 512 + 16 * spectrum.gram.size(); }),
      measures_(32 * megabyte, [](const auto& values) { return 512 + 96 * values.size(); }),
      maps_(32 * megabyte, [](const FinishedMap& map) { return 512 + sizeof(analysis::Point) * map.points.size(); }),
      map_files_(workspace_.cache_folder() / "maps") {}

std::filesystem::path SnapshotCache::computed_layers_path(const VectorAddress& address) const {
    return address.computed_layers().path_in(workspace_);
}

store::SplitSnapshot SnapshotCache::read_computed(const VectorAddress& address) const {
    const auto path = computed_layers_path(address);
    try {
        return store::read_snapshot(path, address.split, store::SnapshotParts::all);
    } catch (const InputError&) {
        // The file is missing or damaged, and whoever needs it will have it computed again.
        std::error_code read_only;
        std::filesystem::remove(path, read_only);
        return {};
    }
}

std::filesystem::path SnapshotCache::file_of(const VectorAddress& address) const {
    return address.split == spec::train_split ? computed_layers_path(address)
                                              : workspace_.run(address.run).snapshot_path(address.step);
}

std::string SnapshotCache::key_of(const VectorAddress& address) const {
    const std::int64_t stamp =
        change_stamp(file_of(address)) + (address.layer == top_layer ? 0 : change_stamp(computed_layers_path(address)));
    return fmt::format("{}/{}@{}/{}/{}/{}/{}/{}", address.run, address.step, stamp, address.split,
                       spec::pooling_name(address.pooling), address.layer, address.probe_rows, address.all_rows);
}

std::shared_ptr<const store::History> SnapshotCache::history(const std::string& run) {
    const std::shared_ptr<FollowedHistory> followed =
        *histories_.get(run, [&] { return std::make_shared<FollowedHistory>(workspace_.run(run).events_path()); });
    const std::scoped_lock lock(followed->mutex);
    if (followed->reader.poll()) {
        followed->latest = std::make_shared<store::History>(followed->reader.history());
    }
    return followed->latest;
}

std::shared_ptr<const std::vector<store::Row>> SnapshotCache::rows(const store::RowsRef& rows) {
    return rows_.get(rows.file, [&] { return workspace_.read_rows(rows); });
}

std::shared_ptr<const store::SplitSnapshot> SnapshotCache::outline(const VectorAddress& address) {
    return outlines_.get(key_of({address.run, address.step, address.split}), [&] {
        if (address.split == spec::train_split) {
            // The whole file is read, so that any damage is found here.
            auto computed = read_computed(address);
            computed.layers.clear();
            computed.set.cls = computed.set.mean = {};
            return computed;
        }
        const std::filesystem::path path = file_of(address);
        return std::ranges::count(store::snapshot_splits(path), address.split) > 0
                   ? store::read_snapshot(path, address.split, store::SnapshotParts::without_vectors)
                   : store::SplitSnapshot();
    });
}

std::shared_ptr<const store::Predictions> SnapshotCache::predictions(const store::RunRecord& run,
                                                                     const spec::SplitName& split) {
    const VectorAddress address{run.id, run.total_steps, split};
    return predictions_.get(key_of(address), [&] { return store::read_predictions(file_of(address), split); });
}

std::shared_ptr<const store::Predictions> SnapshotCache::evaluated_rows(const std::string& run,
                                                                        const store::ValueKey& key, std::size_t rows) {
    const auto path = store::evaluated_rows_path(workspace_.run(run), key);
    return predictions_.get(fmt::format("{}@{}/{}/{}", path.string(), change_stamp(path), key.variant, key.set), [&] {
        auto read = store::read_evaluated_rows(workspace_.run(run), key);
        const std::size_t predicted = std::max(read.prediction.size(), read.estimate.rows);
        if (!read.label.empty() && (read.label.size() != rows || predicted != rows)) {
            throw InputError("{} is damaged: it lacks rows of {}", path.string(), key.set);
        }
        return read;
    });
}

std::shared_ptr<const std::map<std::string, Matrix>> SnapshotCache::label_centres(const std::string& run, int step) {
    return centres_.get(key_of({run, step}), [&] { return store::read_label_centres(file_of({run, step})); });
}

analysis::Spectrum SnapshotCache::spectrum(const VectorAddress& address, const store::RunRecord& run) {
    if (address.probe_rows > 0) {
        return *spectra_.get(key_of(address), [&] { return analysis::spectrum(sample(address)->vectors); });
    }
    const auto snapshot = outline(address);
    const store::LayerSpectrum* layer = layer_of(*snapshot, address);
    if (layer == nullptr) {
        return {.mean_norm = store::undefined};
    }
    const int width = address.step > 0 && run.has_other_architecture() ? run.configuration.imported->hidden_size
                                                                       : run.configuration.model.hidden_size;
    return {snapshot->probe.size(), static_cast<std::size_t>(width), layer->gram, layer->centred, layer->mean_norm};
}

std::shared_ptr<const Vocabulary> SnapshotCache::vocabulary(const store::RowsRef& file) {
    return derived("words of " + file.file, [&] { return Vocabulary(rows(file)); });
}

double SnapshotCache::measure(const VectorAddress& address, const store::RunRecord& run,
                              const analysis::Measure& measure, const Progress& progress) {
    throw_if_cancelled(progress.stop);
    const std::optional<VectorAddress> reference = reference_of(address, run);
    if (measure.basis == analysis::Basis::reference && !reference) {
        return store::undefined;
    }
    if (address.probe_rows == 0 && (measure.recorded || measure.name == "cka")) {
        const auto snapshot = outline(address);
        const store::LayerSpectrum* layer = layer_of(*snapshot, address);
        if (layer != nullptr && (measure.name == "cka" || layer->measures.contains(measure.name))) {
            return measure.name == "cka" ? layer->cka : layer->measures.at(measure.name);
        }
    }
    const auto compute = [&]() -> analysis::MeasureValues {
        if (measure.basis == analysis::Basis::spectrum) {
            const analysis::Spectrum own = spectrum(address, run);
            return analysis::measure(measure.basis, {.spectrum = &own});
        }
        // A heat map asks for every layer, and reading a snapshot only to find one missing is slow.
        const bool is_lower = address.layer != top_layer && address.layer < run.configuration.model.layers;
        if (is_lower && std::ranges::count(run.configuration.stored_layers, address.layer) == 0 &&
            !std::filesystem::exists(computed_layers_path(address))) {
            return {};
        }
        const auto own = sample(address);
        if (own->vectors.empty() ||
            !std::ranges::all_of(own->vectors.values, [](float v) { return std::isfinite(v); })) {
            return {};
        }
        const auto before = measure.basis == analysis::Basis::reference ? sample(*reference) : own;
        const Matrix logits = analysis::logits_by_label(own->logits, own->logit_names, own->label_names);
        return before->vectors.empty() ? analysis::MeasureValues()
                                       : analysis::measure(measure.basis, {nullptr, &own->vectors, own->labels, &logits,
                                                                           &before->vectors, progress});
    };
    const auto values = measures_.get(fmt::format("{}/{}", key_of(address), static_cast<int>(measure.basis)), compute);
    return values->contains(measure.name) ? values->at(measure.name) : store::undefined;
}

std::shared_ptr<const FinishedMap> SnapshotCache::map(const VectorAddress& address, const std::string& settings,
                                                      const std::function<FinishedMap()>& compute) {
    return maps_.get(key_of(address) + settings, compute);
}

} // namespace eigenscope::results
