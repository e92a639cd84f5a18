#include "core/evaluation/evaluation.hpp"

#include "core/base/named.hpp"
#include "core/evaluation/retention.hpp"
#include "core/store/evaluated_rows.hpp"

#include <algorithm>

namespace eigenscope::evaluation {

#define EVALUATION(file) Evaluation declare_##file();
#include "core/evaluation/list.inc"
#undef EVALUATION

const std::vector<Evaluation>& evaluations() {
    static const std::vector<Evaluation> declared = {
#define EVALUATION(file) declare_##file(),
#include "core/evaluation/list.inc"
#undef EVALUATION
    };
    return declared;
}

const Evaluation& find_evaluation(std::string_view name) {
    return find_named(evaluations(), "evaluation", name);
}

spec::Labels Inputs::labels(const analysis::TaskKind& kind, const store::RowsRef& rows,
                            const std::vector<std::string>& names) const {
    return store::labels_in(workspace.rows_path(rows), kind, workspace.read_rows(rows), names);
}

std::string Evaluation::name_of(const store::ValueKey& key) const {
    return fmt::format(fmt::runtime(value_names), fmt::arg("variant", variant_text(key.variant)),
                       fmt::arg("quantity", key.quantity));
}

ScoredSet Evaluation::set_of(const store::RunPlan& run, const std::string& set) const {
    const store::TaskSettings& task = run.configuration.task;
    if (sets == Sets::splits && task.splits.contains(set)) {
        return {task.splits.at(set), store::kind_of(task)};
    }
    if (sets == Sets::other_tasks && task.probes.contains(set)) {
        return {task.probes.at(set).eval, analysis::probe_kind()};
    }
    if (sets == Sets::retention_tasks && task.retention.contains(set)) {
        return {task.retention.at(set).eval, analysis::find_task_kind(task.retention.at(set).kind)};
    }
    throw InputError("the run {} is damaged: it has values of {} on '{}', but no such rows", run.id, name, set);
}

const analysis::QuantityInfo& Evaluation::quantity(const std::string& quantity_name) const {
    const auto own = std::ranges::find(quantities, quantity_name, &analysis::QuantityInfo::name);
    return own != quantities.end() ? *own : analysis::find_metric(quantity_name);
}

bool Evaluation::is_on_probe_rows(const std::string& quantity_name) const {
    return quantities_on_probe_rows && std::ranges::count(quantities, quantity_name, &analysis::QuantityInfo::name) > 0;
}

std::size_t Evaluation::rows_of(const store::RunRecord& run, const store::ValueKey& key) const {
    const store::Split& split = set_of(run, key.set).split;
    return is_on_probe_rows(key.quantity) ? std::min(split.probe_rows, split.rows.count) : split.rows.count;
}

bool changes_weights(const store::RunRecord& run) {
    return std::ranges::any_of(evaluations(), [&](const Evaluation& evaluation) {
        return evaluation.needs == Needs::model_to_change && evaluation.applies(run);
    });
}

void evaluate(store::RunRecord& record, const Inputs& inputs, std::span<const Evaluation> declared) {
    for (const Evaluation& evaluation : declared) {
        const bool has_needs = evaluation.needs == Needs::snapshot || inputs.model != nullptr ||
                               (evaluation.needs == Needs::embedder && inputs.embedder != nullptr);
        if ((inputs.step == 0 && !evaluation.before_training) || !has_needs || !evaluation.applies(record)) {
            continue;
        }
        auto results = evaluation.compute(inputs);
        // A run that is evaluated again must not keep the values of variants that it no longer has.
        std::erase_if(record.evaluated, [&](const auto& entry) {
            const store::ValueKey& key = entry.first;
            const auto is_replaced = [&](const Result& result) { return result.evaluation == key.evaluation; };
            return key.step == inputs.step && (key.evaluation == evaluation.name ||
                                               (mix_of(key.variant) && std::ranges::any_of(results, is_replaced)));
        });
        store::EvaluatedRows rows;
        for (Result& result : results) {
            store::ValueKey key{result.evaluation.empty() ? evaluation.name : result.evaluation, result.variant,
                                result.set, inputs.step};
            if (!result.rows.label.empty() || !result.rows.estimate.empty()) {
                rows[key] = std::move(result.rows);
            }
            for (const auto& [quantity, value] : result.values) {
                key.quantity = quantity;
                record.evaluated[key] = value;
            }
        }
        store::write_evaluated_rows(inputs.workspace.run(record.id), rows);
    }
}

} // namespace eigenscope::evaluation
