#pragma once

#include "core/analysis/pair_geometry.hpp"
#include "core/spec/encoding.hpp"
#include "core/spec/labels.hpp"
#include "core/spec/splits.hpp"

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

// HDF5 calls are serialised, so these may be called from any thread. A file that is not what it should be gives an
// InputError that names it.
namespace eigenscope::store {

/// Sentence vectors of the top layer, n × d. A field that the file lacks is empty.
struct EmbeddingSet {
    Matrix cls;
    Matrix mean;
    /// Indices into `label_names`, or −1 for none.
    std::vector<int> label;
    std::vector<std::string> label_names;
    /// Positions among the source's rows.
    std::vector<std::int64_t> row;
    Matrix logits;
    std::vector<std::string> logit_names;
    /// The predicted class as an index into `label_names`, or −1 if the chosen output maps to no label.
    std::vector<int> prediction;
    /// These replace `label` and `prediction` for a task without classes. Each is n × the number of label names.
    Matrix target;
    Matrix estimate;
    /// The vectors of a sentence-transformers checkpoint, which only `embed` writes and nothing reads.
    Matrix embedding;

    spec::Labels labels() const { return {label, target}; }
    /// Empty without a trained head.
    spec::Labels predictions() const { return {prediction, estimate}; }
    bool is_scored() const { return !prediction.empty() || !estimate.empty(); }
};

/// One layer's spectrum on the probe rows.
struct LayerSpectrum {
    /// Eigenvalues of ZZᵀ, descending, min(n, d) of them.
    std::vector<double> gram;
    /// Eigenvalues of the covariance, which is centred and divides by n − 1.
    std::vector<double> centred;
    double mean_norm = 0;
    /// Debiased linear CKA with the pre-trained model's same layer.
    double cka = 0;
    /// Further measures, by name. Release 0.1.0 recorded none.
    std::map<std::string, double, std::less<>> measures;
};

/// One split at one step.
struct SplitSnapshot {
    /// Holds all rows at the first and last steps, and the probe rows between them. It has no vectors if the study
    /// keeps none.
    EmbeddingSet set;
    /// For each row of `set`, its position in the split's rows.
    std::vector<std::int64_t> index;
    /// The positions in `set` of the probe rows, which are the same rows at every step and for every method.
    std::vector<std::int64_t> probe;
    /// The mean [CLS] vector of each label, kept even where the vectors are not.
    Matrix centres;
    /// One spectrum for each layer, from the embeddings' output to the top.
    std::vector<LayerSpectrum> cls_spectra;
    std::vector<LayerSpectrum> mean_spectra;
    /// The probe rows' vectors of the layers below the top that were kept.
    std::map<int, spec::LayerVectors> layers;
    /// For a task that is scored from vectors: the embedding of each probe row's first text, followed by that of each
    /// one's second text or best answer.
    Matrix pairs;
    /// What was measured of those. It is stored among the run's events, and not in the file.
    std::optional<analysis::PairGeometry> geometry;
};

/// One step's snapshot, by split name.
using Snapshot = std::map<std::string, SplitSnapshot>;

enum class SnapshotParts { without_vectors, top_layer, all };

void write_snapshot(const std::filesystem::path& path, int step, const Snapshot& snapshot);
/// A split added to a finished run is only in its first and last snapshot.
std::vector<std::string> snapshot_splits(const std::filesystem::path& path);
SplitSnapshot read_snapshot(const std::filesystem::path& path, const spec::SplitName& split,
                            SnapshotParts parts = SnapshotParts::top_layer);

/// Reads only the label centres, by split name.
std::map<std::string, Matrix> read_label_centres(const std::filesystem::path& path);

/// Writes the set at the file's root.
void write_embedding_set(const std::filesystem::path& path, const EmbeddingSet& set);
/// Reads the set in the named group. Without a name, it reads the root if that is a set, or else /eval, or else the
/// file's only set.
EmbeddingSet read_embedding_set(const std::filesystem::path& path, const std::string& group = {});
/// Whether the file exists, and is an HDF5 file with an embedding set at its root.
bool holds_embeddings(const std::filesystem::path& path);

} // namespace eigenscope::store
