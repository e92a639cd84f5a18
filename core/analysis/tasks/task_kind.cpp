#include "core/analysis/tasks/task_kind.hpp"

#include "core/analysis/undefined.hpp"
#include "core/base/named.hpp"

namespace eigenscope::analysis {

#define TASK(name) const TaskKind& name##_scoring(const spec::TaskTraits& traits);
#include "core/spec/tasks/list.inc"
#undef TASK

std::span<const TaskKind* const> task_kinds() {
    static const auto kinds = [] {
        std::vector<const TaskKind*> list;
#define TASK(name) list.push_back(&name##_scoring(spec::task_traits()[list.size()]));
#include "core/spec/tasks/list.inc"
#undef TASK
        return list;
    }();
    return kinds;
}

Matrix TaskKind::compare(const Matrix& /*first*/, const Matrix& /*second*/, std::span<const std::string> /*labels*/,
                         const Progress& /*progress*/) const {
    throw InputError("{}", refusal("retention", spec::Capability::scored_from_vectors));
}

std::vector<std::string> trained_kind_names() {
    std::vector<std::string> names;
    for (const TaskKind* kind : task_kinds()) {
        if (!kind->has(spec::Capability::scored_from_vectors)) {
            names.push_back(kind->name);
        }
    }
    return names;
}

bool is_below_pretrained(const NamedScores& scores, const NamedScores& trivial, const std::string& metric,
                         std::optional<double> threshold) {
    return threshold ? score_in(scores, metric) <= *threshold : score_in(scores, metric) < score_in(trivial, metric);
}

const TaskKind& find_task_kind(std::string_view name) {
    return *task_kinds()[spec::task_position(name)];
}

const TaskKind& probe_kind() {
    return find_task_kind(spec::first_kind_with(spec::Capability::class_predictions).name);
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
