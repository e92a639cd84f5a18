#pragma once

#include "core/model/compute.hpp"
#include "core/model/filler.hpp"
#include "core/train/optimiser.hpp"

#include <functional>
#include <map>
#include <string>

namespace eigenscope::train {

/// The results of an update that the host reads back.
struct UpdateOutputs {
    /// Four float64 values: the loss, the task's loss, the penalty and the gradient's norm.
    at::Tensor numbers;
    at::Tensor cls;
};

/// One graph of the whole update for each size of batch.
///
/// The first update of a size runs without a graph, and creates whatever is made on first use. At the second update,
/// the first one's operators are captured and replayed on the second batch. The replay is undone, the update runs
/// without the graph, and the two results are compared. Only the third update relies on the graph, so a faulty graph
/// costs time but changes no result.
class UpdateGraphs {
public:
    /// Makes one update, from inputs that it owns. It must start from no gradients, and leave none.
    using Work = std::function<UpdateOutputs()>;

    /// Both arguments must outlive this object.
    UpdateGraphs(const model::Compute& compute, const Optimiser& optimiser);

    bool is_on() const { return static_cast<bool>(capture_); }
    bool has_graph(const model::BatchSize& size) const;
    /// The buffers that the next batch is uploaded to. `size` is that batch's size.
    model::FixedBuffers& buffers_for(const model::BatchSize& size);
    /// The returned tensors are valid until the next call.
    UpdateOutputs update(const model::BatchSize& size, std::uint64_t dropout_seed, const Work& work);

    /// Frees all graphs, and makes no more.
    void give_up(const std::string& reason);
    /// Returns any note for the user, and clears it.
    std::string take_note() { return std::exchange(note_, {}); }

private:
    struct Graph {
        model::FixedBuffers buffers;
        Work first_work;
        UpdateOutputs readings;
        model::Replay replay;
    };

    UpdateOutputs capture_and_compare(Graph& graph, std::uint64_t dropout_seed, const Work& work);

    const model::Compute& compute_;
    const Optimiser& optimiser_;
    model::Capture capture_;
    std::map<model::BatchSize, Graph> graphs_;
    std::string note_;
};

} // namespace eigenscope::train
