#pragma once

#include "core/analysis/measures/measures.hpp"
#include "core/analysis/projection/projection.hpp"
#include "core/results/cache/map_cache.hpp"
#include "core/results/cache/memo.hpp"
#include "core/results/wording/vocabulary.hpp"
#include "core/spec/pooling.hpp"
#include "core/spec/splits.hpp"
#include "core/store/computed_layers.hpp"
#include "core/store/evaluated_rows.hpp"
#include "core/store/events.hpp"
#include "core/store/predictions.hpp"
#include "core/store/snapshot.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::results {

inline constexpr int top_layer = -1;
using store::last_step;

/// Identifies one set of stored vectors.
struct VectorAddress {
    std::string run;
    /// The step of a snapshot that exists.
    int step = 0;
    spec::SplitName split = spec::eval_split;
    spec::Pooling pooling = spec::Pooling::cls;
    int layer = top_layer;
    /// Whether to use every row that the snapshot has, rather than the probe rows.
    bool all_rows = false;
    /// Selects `probe_rows` probe rows out of the split's `split_rows` rows. 0 selects the probe rows that the run
    /// recorded.
    std::size_t probe_rows = 0;
    std::size_t split_rows = 0;

    /// Where these vectors come from if the run did not store them.
    store::ComputedLayers computed_layers() const { return {run, step, split}; }
};

/// Names the vectors, such as "[CLS]" or "[MEAN], layer 5".
std::string vectors_name(const VectorAddress& address);

/// The vectors, labels and predictions at a VectorAddress.
struct Sample {
    /// The matrix is empty if the vectors were not stored.
    Matrix vectors;
    /// Positions among the split's rows.
    std::vector<std::int64_t> examples;
    std::vector<int> labels;
    std::vector<std::string> label_names;
    /// The predictions and logits are empty without a trained head.
    std::vector<int> predictions;
    Matrix logits;
    std::vector<std::string> logit_names;
    /// The targets and estimates of regression and multi-label tasks, as in store::EmbeddingSet.
    Matrix targets;
    Matrix estimates;
    /// Empty, or each row's best answer or second text, if `vectors` are what the model compares texts by.
    Matrix answers;
};

/// The positions of the address's probe rows in the snapshot's set. Empty if the snapshot lacks any of them.
std::vector<std::int64_t> probe_rows_in(const store::SplitSnapshot& snapshot, const VectorAddress& address);

/// The address of the vectors that drift is measured from: step 0, or for imported embeddings the first file.
std::optional<VectorAddress> reference_of(VectorAddress address, const store::RunRecord& run);

/// Reads a workspace's files and caches what is computed from them. Any call may be slow, so use it from worker
/// threads. It is thread-safe.
class SnapshotCache {
public:
    explicit SnapshotCache(store::Workspace workspace);

    const store::Workspace& workspace() const { return workspace_; }
    std::shared_ptr<const store::History> history(const std::string& run);
    std::shared_ptr<const std::vector<store::Row>> rows(const store::RowsRef& rows);
    /// The split's snapshot without its vectors. It has no spectra if the snapshot lacks the split.
    std::shared_ptr<const store::SplitSnapshot> outline(const VectorAddress& address);
    /// The spectrum has no eigenvalues if the snapshot lacks the split or the layer.
    analysis::Spectrum spectrum(const VectorAddress& address, const store::RunRecord& run);
    /// Vectors that the run did not store are found once their `computed_layers` have been provided.
    std::shared_ptr<const Sample> sample(const VectorAddress& address);
    /// The predictions at a finished run's last step.
    std::shared_ptr<const store::Predictions> predictions(const store::RunRecord& run, const spec::SplitName& split);
    /// Each row's result in an evaluation, whose set has `rows` rows. They are empty if they were not stored.
    std::shared_ptr<const store::Predictions> evaluated_rows(const std::string& run, const store::ValueKey& key,
                                                             std::size_t rows);
    /// The centres of the labels in a snapshot, by split.
    std::shared_ptr<const std::map<std::string, Matrix>> label_centres(const std::string& run, int step);
    /// Returns NaN if the measure is undefined or its vectors were not stored.
    double measure(const VectorAddress& address, const store::RunRecord& run, const analysis::Measure& measure,
                   const Progress& progress);
    /// `settings` distinguishes different maps of the same vectors.
    std::shared_ptr<const FinishedMap> map(const VectorAddress& address, const std::string& settings,
                                           const std::function<FinishedMap()>& compute);

    /// The same rows' vectors before fine-tuning. The matrix is empty if there are none to compare with.
    std::shared_ptr<const Sample> reference_sample(const VectorAddress& address, const store::RunRecord& run);
    std::shared_ptr<const Vocabulary> vocabulary(const store::RowsRef& file);
    /// Remembers what `compute` returns, which has a method `bytes`. The key must name all that it depends on.
    template <typename Compute>
    auto derived(const std::string& key, const Compute& compute) {
        using Value = decltype(compute());
        return std::static_pointer_cast<const Value>(derived_
                                                         .get(key,
                                                              [&] {
                                                                  const auto value =
                                                                      std::make_shared<const Value>(compute());
                                                                  return Derived{value, value->bytes()};
                                                              })
                                                         ->value);
    }
    /// A cache key for the address, which changes when the snapshot's file does.
    std::string key_of(const VectorAddress& address) const;
    MapCache& map_files() { return map_files_; }

private:
    struct FollowedHistory;
    struct Derived {
        std::shared_ptr<const void> value;
        std::size_t bytes;
    };
    std::filesystem::path computed_layers_path(const VectorAddress& address) const;
    /// Reads the layers that were computed from the weights. Returns an empty snapshot if it is missing or damaged.
    store::SplitSnapshot read_computed(const VectorAddress& address) const;
    std::filesystem::path file_of(const VectorAddress& address) const;

    store::Workspace workspace_;
    Memo<std::shared_ptr<FollowedHistory>> histories_;
    Memo<std::vector<store::Row>> rows_;
    Memo<store::SplitSnapshot> outlines_;
    Memo<store::Predictions> predictions_;
    Memo<std::map<std::string, Matrix>> centres_;
    Memo<Sample> samples_;
    Memo<analysis::Spectrum> spectra_;
    Memo<analysis::MeasureValues> measures_;
    Memo<FinishedMap> maps_;
    Memo<Derived> derived_{128 << 20, [](const Derived& own) { return 256 + own.bytes; }};
    MapCache map_files_;
};

} // namespace eigenscope::results
