#pragma once

#include "core/train/method.hpp"

#include <functional>
#include <map>

namespace eigenscope::train {

/// Sums over a batch's parts. They stay on the device until the update reads them, all at once.
struct BatchTotals {
    /// With every weight applied.
    at::Tensor loss;
    at::Tensor task_loss;
    /// Unweighted: the run's own method's, or else that of the first with one.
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
    /// Names the first method that a graph cannot hold, with its reason; empty if there is none.
    std::string why_no_graphs() const;
    /// By method, those that are not 0.
    std::map<std::string, double> penalty_weights() const;

    /// Gives a part that has the model's inputs those of the methods.
    void upload_inputs(MicroBatch& part, const model::Compute& compute) const;
    /// Adds the objective's gradient on a batch to the weights' own. For one with filler, which may be captured, the
    /// caller restarts the dropout.
    BatchTotals add_gradients(const std::vector<MicroBatch>& parts) const;
    /// The same for one weighted term: the named method's penalty, or for an empty name the task's loss.
    BatchTotals add_gradients_of(const std::string& term, const std::vector<MicroBatch>& parts) const;

private:
    struct Member {
        std::string name;
        std::unique_ptr<Method> method;
    };

    BatchTotals add_gradients(const std::vector<MicroBatch>& parts, double task_weight,
                              const std::vector<const Member*>& penalised) const;
    double task_weight() const;

    const model::Model& model_;
    std::string own_name_;
    std::vector<Member> members_;
};

} // namespace eigenscope::train
