#pragma once

#include "core/model/compute.hpp"
#include "core/model/filler.hpp"
#include "core/train/optimiser.hpp"

#include <functional>
#include <map>
#include <string>

namespace eigenscope::train {

/// What the host wants to know of an update.
struct Readings {
    /// Float64: the loss, the task's loss, the penalty and the gradient's norm.
    at::Tensor numbers;
    at::Tensor cls;
};

/// One graph of the whole update for each size of batch.
///
/// A size's first update is plain, and readies whatever is made at first use. At its second, the first one's operators
/// are captured, and replayed on the second batch. That is undone, the plain update is made, and the two are compared.
/// Only the third relies on the graph, so a faulty one costs time and changes no result.
class UpdateGraphs {
public:
    /// Makes one update, from inputs that it owns. It must start from no gradients, and leave none.
    using Work = std::function<Readings()>;

    /// Both must outlive this object.
    UpdateGraphs(const model::Compute& compute, const Optimiser& optimiser);

    bool is_on() const { return static_cast<bool>(capture_); }
    bool has_graph(const model::BatchSize& size) const;
    /// For the uploads of the next batch, which has that size.
    model::FixedBuffers& buffers_for(const model::BatchSize& size);
    /// Its readings last until the next call.
    Readings update(const model::BatchSize& size, std::uint64_t dropout_seed, const Work& work);

    /// Frees all graphs, and makes no more.
    void give_up(const std::string& reason);
    /// What the user should be told, once.
    std::string take_note() { return std::exchange(note_, {}); }

private:
    struct Graph {
        model::FixedBuffers buffers;
        Work first_work;
        Readings readings;
        model::Replay replay;
    };

    Readings capture_and_compare(Graph& graph, std::uint64_t dropout_seed, const Work& work);

    const model::Compute& compute_;
    const Optimiser& optimiser_;
    model::Capture capture_;
    std::map<model::BatchSize, Graph> graphs_;
    std::string note_;
};

} // namespace eigenscope::train
