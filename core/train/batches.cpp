#include "core/train/batches.hpp"

#include "core/base/random.hpp"

#include <algorithm>
#include <numeric>

namespace eigenscope::train {

std::vector<MicroBatch> Batches::after(int step) {
    const auto& settings = job_.settings;
    const int steps_per_epoch = settings.steps_per_epoch(job_.rows.size());
    const auto& order = order_of(step / steps_per_epoch);
    const auto start = static_cast<std::size_t>(step % steps_per_epoch) * settings.batch_size;
    const auto end = std::min(start + settings.batch_size, order.size());
    const std::size_t part_size = settings.micro_batch_size > 0 ? settings.micro_batch_size : settings.batch_size;
    const auto step_seed = derive_seed(job_.seed, "step", step);

    std::vector<MicroBatch> parts;
    for (auto first = start; first < end; first += part_size) {
        MicroBatch part{.batch_rows = static_cast<std::int64_t>(end - start),
                        .dropout_seed = derive_seed(step_seed, "dropout", parts.size()),
                        .method_seed = derive_seed(step_seed, "method", parts.size())};
        std::vector<std::int64_t> labels;
        for (auto place = first; place < std::min(first + part_size, end); ++place) {
            part.indices.push_back(static_cast<std::int64_t>(order[place]));
            part.rows.push_back(job_.rows[order[place]]);
            labels.push_back(job_.labels[order[place]]);
        }
        part.labels = compute_.indices(labels);
        parts.push_back(std::move(part));
    }
    return parts;
}

const std::vector<std::size_t>& Batches::order_of(int epoch) {
    if (epoch != ordered_epoch_) {
        order_.resize(job_.rows.size());
        std::iota(order_.begin(), order_.end(), 0);
        if (job_.settings.shuffle) {
            Random(derive_seed(job_.seed, "order", epoch)).shuffle(order_);
        }
        ordered_epoch_ = epoch;
    }
    return order_;
}

} // namespace eigenscope::train
