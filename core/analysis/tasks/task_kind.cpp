#include "core/analysis/tasks/task_kind.hpp"

#include "core/analysis/undefined.hpp"
#include "core/base/named.hpp"

#include <array>

namespace eigenscope::analysis {

const TaskKind& classification();
const TaskKind& regression();
const TaskKind& multi_label();

std::span<const TaskKind* const> task_kinds() {
    static const std::array kinds{&classification(), &regression(), &multi_label()};
    return kinds;
}

std::vector<std::string> task_kind_names() {
    std::vector<std::string> names;
    std::ranges::transform(task_kinds(), std::back_inserter(names), &TaskKind::name);
    return names;
}

const TaskKind& find_task_kind(std::string_view name) {
    for (const TaskKind* kind : task_kinds()) {
        if (name.empty() || kind->name == name) {
            return *kind;
        }
    }
    throw InputError("{}", unknown_name_message("kind of task", name, task_kind_names()));
}

const std::vector<QuantityInfo>& all_metrics() {
    static const auto all = [] {
        std::vector<QuantityInfo> list;
        for (const TaskKind* kind : task_kinds()) {
            std::ranges::copy_if(kind->metrics, std::back_inserter(list), [&](const QuantityInfo& metric) {
                return std::ranges::count(list, metric.name, &QuantityInfo::name) == 0;
            });
        }
        return list;
    }();
    return all;
}

const QuantityInfo& find_metric(std::string_view name) {
    return find_named(all_metrics(), "metric", name);
}

double score_in(const NamedScores& scores, const std::string& metric) {
    const auto found = scores.find(metric);
    return found == scores.end() ? undefined : found->second;
}

} // namespace eigenscope::analysis
