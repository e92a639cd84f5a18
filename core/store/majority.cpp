#include "core/store/majority.hpp"

#include <algorithm>

namespace eigenscope::store {

int majority_label(const Workspace& workspace, const TaskSettings& task, const spec::SplitName& split,
                   std::span<const int> labels) {
    const Split& scored = task.splits.at(split);
    std::map<std::string, std::size_t> trained;
    for (const Row& row : workspace.read_rows(task.train)) {
        ++trained[row.label];
    }
    std::map<int, std::size_t> present;
    std::ranges::for_each(labels, [&](int label) { ++present[label]; });
    // Between classes that are equally common in training, and so without any, the split's own counts decide.
    std::tuple<std::size_t, std::size_t> most{};
    int majority = -1;
    for (std::size_t output = 0; output < std::min(task.outputs.size(), scored.output_labels.size()); ++output) {
        const int label = scored.output_labels[output];
        if (const std::tuple counts{trained[task.outputs[output]], present[label]}; counts > most) {
            most = counts;
            majority = label;
        }
    }
    return majority;
}

} // namespace eigenscope::store
