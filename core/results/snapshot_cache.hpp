#pragma once

#include "core/analysis/measures/measures.hpp"
#include "core/analysis/projection/projection.hpp"
#include "core/results/map_cache.hpp"
#include "core/results/memo.hpp"
#include "core/results/run_selection.hpp"
#include "core/store/events.hpp"
#include "core/store/snapshot.hpp"

namespace eigenscope::results {

inline constexpr int top_layer = -1;
/// Stands for the training rows. No snapshot holds them, so their vectors are computed from the weights.
inline constexpr std::string_view training_split = "train";

/// Names some stored vectors.
struct Place {
    std::string run;
    /// Of a snapshot that exists.
    int step = 0;
    std::string split = "eval";
    std::string pooling = "cls";
    int layer = top_layer;
    /// Every row that the snapshot has, rather than the probe rows.
    bool all_rows = false;
};

/// The rows of a place.
struct Sample {
    /// Empty if they were not stored.
    Matrix vectors;
    /// Positions among the split's rows.
    std::vector<std::int64_t> examples;
    std::vector<int> labels;
    std::vector<std::string> label_names;
    /// Empty without a trained head.
    std::vector<int> predictions;
    Matrix logits;
    std::vector<std::string> logit_names;
};

/// Where a run's vectors were before, for the measures of drift: at step 0, or for imported embeddings in the first
/// set.
std::optional<Place> reference_of(Place place, const store::RunRecord& run);

/// Reads a workspace's files and remembers what was computed from them. Any call may be slow, so it is for worker
/// threads, any number of them at once.
class SnapshotCache {
public:
    /// `engine` is the program that computes vectors from weights.
    SnapshotCache(store::Workspace workspace, std::filesystem::path engine);

    const store::Workspace& workspace() const { return workspace_; }
    std::shared_ptr<const store::History> history(const std::string& run);
    std::shared_ptr<const std::vector<store::Row>> rows(const store::RunRecord& run, const std::string& split);
    /// With no spectra if the snapshot lacks the split.
    std::shared_ptr<const store::SplitSnapshot> outline(const Place& place);
    /// With no eigenvalues if the snapshot lacks the split or the layer.
    analysis::Spectrum spectrum(const Place& place, const store::RunRecord& run);
    std::shared_ptr<const Sample> sample(const Place& place);
    /// Has the engine compute every layer of a split at the first or last step, once, for `sample` to find.
    void compute_layers(const Place& place, const Progress& progress);
    /// NaN where it is undefined or its vectors were not stored.
    double measure(const Place& place, const store::RunRecord& run, const analysis::Measure& measure,
                   const Progress& progress);
    /// `settings` tells the maps of one place apart.
    std::shared_ptr<const FinishedMap> map(const Place& place, const std::string& settings,
                                           const std::function<FinishedMap()>& compute);

    MapCache& map_files() { return map_files_; }

private:
    struct FollowedHistory;
    /// Changes when the snapshot's file does.
    std::string key_of(const Place& place) const;
    std::filesystem::path computed_layers_path(const Place& place) const;
    std::filesystem::path file_of(const Place& place) const;
    const store::LayerSpectrum* layer_of(const store::SplitSnapshot& snapshot, const Place& place) const;

    store::Workspace workspace_;
    std::filesystem::path engine_;
    std::timed_mutex engine_mutex_;
    Memo<std::shared_ptr<FollowedHistory>> histories_;
    Memo<std::vector<store::Row>> rows_;
    Memo<store::SplitSnapshot> outlines_;
    Memo<Sample> samples_;
    Memo<analysis::MeasureValues> measures_;
    Memo<FinishedMap> maps_;
    MapCache map_files_;
};

/// All that a worker needs to draw something.
struct Source {
    std::shared_ptr<SnapshotCache> cache;
    std::shared_ptr<const Contents> contents;
    RunSelection selection;

    const store::RunRecord& record(const std::string& id) const { return *contents->run(id).record; }
};

} // namespace eigenscope::results
