#include "core/snapshot/writer.hpp"

#include "core/snapshot/encoded_split.hpp"
#include "core/snapshot/spectra.hpp"
#include "core/store/scoring.hpp"

#include <algorithm>

namespace eigenscope::snapshot {

void Writer::write(int step, store::Snapshot& snapshot, const store::Snapshot* reference,
                   const Progress& progress) const {
    const store::TaskSettings& task = configuration_.task;
    bool has_layers = false;
    for (auto& [name, split] : snapshot) {
        // An opened file has no head, and keeps the predictions that it came with.
        if (!task.outputs.empty()) {
            store::add_predictions(split.set, task, task.splits.at(name));
        }
        if (split.cls_spectra.empty()) {
            measure_spectra(split, reference != nullptr ? &reference->at(name) : nullptr, naming_split(progress, name),
                            form_gram_);
        }
        has_layers = has_layers || !split.layers.empty();
    }
    if (has_layers) {
        store::write_snapshot(folder_.snapshot_path(step), step, kept_parts(snapshot));
    } else {
        // An opened file can take gigabytes, and is not copied.
        store::write_snapshot(folder_.snapshot_path(step), step, snapshot);
    }
}

store::Snapshot Writer::kept_parts(store::Snapshot snapshot) const {
    const bool keeps_vectors = spec::flag_of(configuration_.storage, "vectors");
    for (auto& [name, split] : snapshot) {
        std::erase_if(split.layers, [&](const auto& layer) {
            return !keeps_vectors || std::ranges::count(configuration_.stored_layers, layer.first) == 0;
        });
        if (!keeps_vectors) {
            split.set.cls = split.set.mean = split.pairs = {};
        }
    }
    return snapshot;
}

} // namespace eigenscope::snapshot
