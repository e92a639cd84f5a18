#pragma once

#include "core/model/compute.hpp"
#include "core/train/method.hpp"
#include "core/train/trainer.hpp"

#include <cstdint>
#include <vector>

namespace eigenscope::train {

/// Deals out a job's rows. What an update gets depends on the job and the step alone, so there is no state to save.
class Batches {
public:
    /// The job must outlive this object.
    Batches(const Job& job, const model::Compute& compute) : job_(job), compute_(compute) {}

    /// The batch of the update that follows `step` others, in the parts that fit in memory.
    std::vector<MicroBatch> after(int step);

private:
    const std::vector<std::size_t>& order_of(int epoch);

    const Job& job_;
    model::Compute compute_;
    int ordered_epoch_ = -1;
    std::vector<std::size_t> order_;
};

} // namespace eigenscope::train
