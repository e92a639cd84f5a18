#pragma once

#include "core/base/progress.hpp"
#include "core/model/model.hpp"
#include "core/spec/parameter.hpp"
#include "core/train/batches.hpp"
#include "core/train/task.hpp"
#include "core/train/trainer.hpp"

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace eigenscope::train {

/// The objective is task · task loss + penalty · penalty.
struct LossWeights {
    double task = 1;
    double penalty = 0;
};

/// Plain fine-tuning, and the hooks through which the other methods depart from it.
///
/// A method's constructor alters the model's structure: it adds weights, or freezes them. It also runs when a saved
/// model is rebuilt, so it must not read the model's values. All state that changes belongs in weights that it adds,
/// which are saved and restored with the others. So does everything that `prepare` draws from the seed, since a method
/// that supports CUDA graphs may be reused for another seed.
class Method {
public:
    explicit Method(LossWeights loss_weights = {}) : loss_weights_(loss_weights) {}
    virtual ~Method() = default;

    const LossWeights& loss_weights() const { return loss_weights_; }

    /// Runs once, also before a resume, while the model still computes what the pre-trained one does. Returns the
    /// seconds that its precomputation took, even if another run did the work and cached the result.
    virtual double read_pretrained(const TrainingSetup& /*setup*/, const Progress& /*progress*/) { return 0; }
    /// Like `read_pretrained`, but runs once every method has altered the model's structure. It may set the weights'
    /// starting values.
    virtual double prepare(const TrainingSetup& /*setup*/, const Progress& /*progress*/) { return 0; }
    /// `step` counts the updates made so far.
    virtual void before_update(int /*step*/) {}
    virtual void before_pass(const MicroBatch& /*batch*/) {}
    /// May change the weights that the run keeps.
    virtual void after_last_update() {}
    /// Whether the penalty compares a batch's rows with each other, so that they must be in memory together.
    virtual bool needs_whole_batch() const { return false; }
    /// The layers for which `penalty` reads every token's state.
    virtual std::vector<int> layers() const { return {}; }
    /// Returns the host tensors that `penalty` needs, which it then finds in the batch's `method_inputs`. Their shapes
    /// may depend only on the shapes of the batch's `inputs`.
    virtual std::vector<at::Tensor> host_inputs(const MicroBatch& /*batch*/) const { return {}; }
    /// A CUDA graph replays a pass's operators without calling any hook but `before_update` and `host_inputs`. A method
    /// whose passes upload, read back or use other host values cannot be captured, and returns the reason here.
    virtual std::string why_no_graphs() const { return {}; }
    /// These rows' part of the batch's unweighted penalty, or an undefined tensor if there is no penalty.
    virtual at::Tensor penalty(const MicroBatch& /*batch*/, const TaskOutput& /*output*/) { return {}; }
    /// For a penalty on the weights themselves: adds `weight` times its gradient, before clipping and with autograd
    /// off, and returns its unweighted value. Other methods return an undefined tensor.
    virtual at::Tensor adjust_gradients(double /*weight*/) { return {}; }

protected:
    void set_penalty_weight(double weight) { loss_weights_.penalty = weight; }

private:
    LossWeights loss_weights_;
};

struct MethodSetup {
    /// Must outlive the method.
    model::Model& model;
    /// Resolved against the method's declaration.
    const spec::Values& parameters;
    /// The seed for the initial values of the method's weights.
    std::uint64_t seed = 0;
};

/// Throws InputError, naming the nearest method, if there is none of that name.
std::unique_ptr<Method> make_method(const std::string& name, const MethodSetup& setup);

} // namespace eigenscope::train
