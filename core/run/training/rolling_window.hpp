#pragma once

#include "core/store/checkpoint.hpp"
#include "core/store/run_record.hpp"

namespace eigenscope::run {

/// The vectors of the latest training batches, which give a spectrum between snapshots without extra forward passes.
class RollingWindow {
public:
    void add(const Matrix& batch);
    bool full() const;
    store::Diversity diversity() const;

    /// The window is saved in checkpoints, so that a resumed run logs the same events as an uninterrupted one.
    void save(spec::TensorSink& checkpoint) const;
    void load(const store::CheckpointReader& checkpoint);

private:
    Matrix vectors_;
};

} // namespace eigenscope::run
