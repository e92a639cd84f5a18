#pragma once

#include "core/store/checkpoint.hpp"
#include "core/store/run_record.hpp"

namespace eigenscope::run {

/// The latest training batches' vectors, which keep the spectrum moving between snapshots at no cost.
class RollingWindow {
public:
    void add(const Matrix& batch);
    bool full() const;
    store::Diversity diversity() const;

    /// Part of a checkpoint, so that a resumed run logs the events of an unbroken one.
    void save(spec::TensorSink& checkpoint) const;
    void load(const store::CheckpointReader& checkpoint);

private:
    Matrix vectors_;
};

} // namespace eigenscope::run
