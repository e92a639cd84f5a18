#include "core/results/figures/label_colour.hpp"

#include "core/spec/splits.hpp"

#include <algorithm>

namespace eigenscope::results {

int label_colour(const store::RunRecord& run, const std::string& label, int otherwise) {
    const auto& splits = run.configuration.task.splits;
    auto names =
        splits.contains(spec::eval_split) ? splits.at(spec::eval_split).label_names : std::vector<std::string>();
    for (const auto& [name, split] : splits) {
        for (const auto& own : split.label_names) {
            if (std::ranges::count(names, own) == 0) {
                names.push_back(own);
            }
        }
    }
    const auto found = std::ranges::find(names, label);
    return found == names.end() ? otherwise : static_cast<int>(found - names.begin());
}

} // namespace eigenscope::results
