#pragma once

#include "core/analysis/measures/measures.hpp"
#include "core/analysis/projection/projection.hpp"
#include "core/results/cache/map_cache.hpp"
#include "core/results/cache/memo.hpp"
#include "core/results/text_engine.hpp"
#include "core/spec/pooling.hpp"
#include "core/spec/splits.hpp"
#include "core/store/events.hpp"
#include "core/store/predictions.hpp"
#include "core/store/snapshot.hpp"
#include "core/store/transfer_predictions.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::results {

inline constexpr int top_layer = -1;
inline constexpr int last_step = -1;

/// Names some stored vectors.
struct VectorAddress {
    std::string run;
    /// Of a snapshot that exists.
    int step = 0;
    spec::SplitName split = spec::eval_split;
    spec::Pooling pooling = spec::Pooling::cls;
    int layer = top_layer;
    /// Every row that the snapshot has, rather than the probe rows.
    bool all_rows = false;
    /// So many probe rows, among so many of the split, in place of those that the run recorded. 0 for those.
    std::size_t probe_rows = 0;
    std::size_t split_rows = 0;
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
    /// As in store::EmbeddingSet.
    Matrix targets;
    Matrix estimates;
};

/// The positions in the snapshot's set of the place's probe rows. Empty if it lacks some.
std::vector<std::int64_t> probe_rows_in(const store::SplitSnapshot& snapshot, const VectorAddress& address);

/// Where a run's vectors were before, for the measures of drift: at step 0, or for imported embeddings in the first
/// set.
std::optional<VectorAddress> reference_of(VectorAddress address, const store::RunRecord& run);

/// Reads a workspace's files and remembers what was computed from them. Any call may be slow, so it is for worker
/// threads, any number of them at once.
class SnapshotCache {
public:
    /// `engine` is the program that computes vectors from weights.
    SnapshotCache(store::Workspace workspace, std::filesystem::path engine);

    const store::Workspace& workspace() const { return workspace_; }
    const std::filesystem::path& engine() const { return engine_; }
    TextEngine& text_engine() { return text_engine_; }
    std::shared_ptr<const store::History> history(const std::string& run);
    std::shared_ptr<const std::vector<store::Row>> rows(const store::RowsRef& rows);
    /// With no spectra if the snapshot lacks the split.
    std::shared_ptr<const store::SplitSnapshot> outline(const VectorAddress& address);
    /// With no eigenvalues if the snapshot lacks the split or the layer.
    analysis::Spectrum spectrum(const VectorAddress& address, const store::RunRecord& run);
    std::shared_ptr<const Sample> sample(const VectorAddress& address);
    /// Of a finished run's last step.
    std::shared_ptr<const store::Predictions> predictions(const store::RunRecord& run, const spec::SplitName& split);
    /// On another task. Empty if they were not stored.
    std::shared_ptr<const store::Predictions> transfer_predictions(const store::RunRecord& run, const std::string& task,
                                                                   store::Stage stage, store::TransferHead head);
    /// Has the engine compute every layer of a split at the first or last step, once, for `sample` to find.
    void compute_layers(const VectorAddress& address, const Progress& progress);
    /// NaN where it is undefined or its vectors were not stored.
    double measure(const VectorAddress& address, const store::RunRecord& run, const analysis::Measure& measure,
                   const Progress& progress);
    /// `settings` tells the maps of one place apart.
    std::shared_ptr<const FinishedMap> map(const VectorAddress& address, const std::string& settings,
                                           const std::function<FinishedMap()>& compute);

    /// Changes when the snapshot's file does.
    std::string key_of(const VectorAddress& address) const;
    MapCache& map_files() { return map_files_; }

private:
    struct FollowedHistory;
    std::filesystem::path computed_layers_path(const VectorAddress& address) const;
    /// Empty if that file is missing or damaged.
    store::SplitSnapshot read_computed(const VectorAddress& address) const;
    std::filesystem::path file_of(const VectorAddress& address) const;

    store::Workspace workspace_;
    std::filesystem::path engine_;
    TextEngine text_engine_{engine_, workspace_.path()};
    std::timed_mutex engine_mutex_;
    Memo<std::shared_ptr<FollowedHistory>> histories_;
    Memo<std::vector<store::Row>> rows_;
    Memo<store::SplitSnapshot> outlines_;
    Memo<store::Predictions> predictions_;
    Memo<Sample> samples_;
    Memo<analysis::Spectrum> spectra_;
    Memo<analysis::MeasureValues> measures_;
    Memo<FinishedMap> maps_;
    MapCache map_files_;
};

} // namespace eigenscope::results
