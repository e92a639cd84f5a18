#pragma once

#include "core/spec/encoding.hpp"
#include "core/store/run_plan.hpp"

#include <functional>
#include <span>

namespace eigenscope::evaluation {

/// Vectors of a frozen encoder, with the class of each.
struct HeadRows {
    Matrix vectors;
    std::vector<int> labels;
    int classes = 2;
};

/// Turns the texts of retention tasks into vectors. Another program's model can do this too.
class Embedder {
public:
    virtual ~Embedder() = default;

    /// The top layer's vector of each text, by the task's pooling and `max_length`. The texts are those of
    /// `retention_texts`.
    virtual Matrix embed(const store::RetentionTask& task, std::span<const std::string> texts) const = 0;
};

/// An encoder that can also be probed.
class FrozenEncoder : public Embedder {
public:
    /// The vectors that the head reads.
    virtual Matrix pooled_vectors(const store::RowsRef& rows) const = 0;
};

/// What an evaluation can ask of a run's model. The engine implements it, so that evaluations need no LibTorch.
class Model : public FrozenEncoder {
public:
    /// The top layer's vectors of each of the task's splits and, if they are `scored`, the logits.
    virtual std::map<spec::SplitName, spec::Encoding> encode_splits(bool scored) const = 0;
    /// Applies the head, including the pooler, to any n × d vectors.
    virtual Matrix head_logits(const Matrix& vectors) const = 0;

    /// Trains one fresh linear layer with these [training] keys, and returns its logits for `queries`.
    virtual Matrix train_linear_head(const HeadRows& rows, const spec::Values& training,
                                     const Matrix& queries) const = 0;
    /// Trains a fresh head of the model's own form on the run's training rows, with the debiasing that `training`
    /// names, and returns its logits for each matrix of `queries`.
    virtual std::vector<Matrix> retrain_head(const HeadRows& rows, const spec::Values& training,
                                             std::span<const Matrix> queries) const = 0;

    /// Sets the weights to each of `points` evenly spaced mixes, from fully tuned (1) to pre-trained (0), and calls
    /// `visit` at each. `own_mix` is where the run's weights lie. The model is left with the pre-trained weights.
    virtual void walk_to_pretrained(double own_mix, int points, const std::function<void(double mix)>& visit) = 0;
    /// For each layer, the norm of its weights' change as a share of their pre-trained norm.
    virtual std::vector<double> weight_changes() const = 0;
};

} // namespace eigenscope::evaluation
