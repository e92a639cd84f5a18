#include "core/model/length_tables.hpp"

#include <bit>
#include <mutex>

namespace eigenscope::model {

at::Tensor LengthTables::by_position(std::int64_t length, const std::function<at::Tensor(std::int64_t)>& make) const {
    return covering(length, make).narrow(0, 0, length);
}

at::Tensor LengthTables::by_distance(std::int64_t length, const std::function<std::int64_t(std::int64_t)>& index_of,
                                     const Compute& compute) const {
    const auto& table = covering(length, [&](std::int64_t reach) {
        std::vector<std::int64_t> indices;
        for (auto distance = 1 - reach; distance < reach; ++distance) {
            indices.push_back(index_of(distance));
        }
        return compute.indices(indices);
    });
    return table.narrow(0, table.size(0) / 2 + 1 - length, 2 * length - 1);
}

const at::Tensor& LengthTables::covering(std::int64_t length,
                                         const std::function<at::Tensor(std::int64_t)>& make) const {
    const auto rounded = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(length));
    // Several threads may each take a pass through one model.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    auto& table = tables_[rounded];
    if (!table.defined()) {
        table = make(rounded);
    }
    return table;
}

} // namespace eigenscope::model
