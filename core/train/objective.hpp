#pragma once

#include "core/train/method.hpp"

#include <functional>
#include <map>

namespace eigenscope::train {

/// Sums over a batch's parts. They stay on the device until the update reads them, all at once.
struct BatchTotals {
    /// The total loss, with the weights of the task and the penalties applied.
    at::Tensor loss;
    at::Tensor task_loss;
    /// The unweighted penalty of the run's main method, or else of the first method that has a penalty.
    at::Tensor penalty;
    at::Tensor cls;
};

/// A run's method and those that it is combined with, acting as one.
class Objective {
public:
    /// Makes the methods in their declared order, and shows each to `made` before the next alters the model.
    Objective(const std::string& method, const spec::MethodValues& with, const MethodSetup& setup,
              const std::function<void(Method&)>& made = {});

    void for_each(const std::function<void(Method&)>& act) const;
    bool needs_whole_batch() const;
    /// Names the first method that a CUDA graph cannot capture, with the reason. The result is empty if there is none.
    std::string why_no_graphs() const;
    /// The non-zero penalty weights, by method.
    std::map<std::string, double> penalty_weights() const;

    /// Uploads the methods' inputs for a part that already has the model's inputs.
    void upload_inputs(MicroBatch& part, const model::Compute& compute) const;
    /// Accumulates the objective's gradient on a batch. A batch with filler may be captured in a graph, so for such a
    /// batch the caller must restart the dropout.
    BatchTotals add_gradients(const std::vector<MicroBatch>& parts) const;
    /// Accumulates the gradient of one weighted term: the named method's penalty, or the task's loss if `term` is
    /// empty.
    BatchTotals add_gradients_of(const std::string& term, const std::vector<MicroBatch>& parts) const;

private:
    struct Member {
        std::string name;
        std::unique_ptr<Method> method;
    };

    BatchTotals add_gradients(const std::vector<MicroBatch>& parts, double task_weight,
                              const std::vector<const Member*>& penalised) const;
    double task_weight() const;
    TaskOutput forward(const MicroBatch& part, const std::vector<int>& layers) const;
    /// Gradient caching, for a loss that compares the texts of all parts: returns that loss, and for each part its
    /// gradient by the part's vectors. Only one part's activations are in memory at a time.
    std::pair<at::Tensor, std::vector<at::Tensor>> cached_gradients(const std::vector<MicroBatch>& parts,
                                                                    const std::vector<int>& layers) const;

    const model::Model& model_;
    std::string own_name_;
    std::vector<Member> members_;
};

} // namespace eigenscope::train
