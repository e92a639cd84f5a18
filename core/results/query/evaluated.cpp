// Queries for the values of evaluations.

#include "core/evaluation/evaluation.hpp"
#include "core/results/query/query.hpp"
#include "core/results/runs/run_origin.hpp"

namespace eigenscope::results {

Values evaluated_values(const Member& member, const Query& query) {
    const store::RunRecord& run = member.run();
    const evaluation::Evaluation& declared = evaluation::find_evaluation(query.evaluation);
    Values values;
    if (declared.sets == evaluation::Sets::splits && !member.has_split(query.split)) {
        return values;
    }
    for (const int step : query.step ? std::vector{*query.step} : std::vector{0, last_step}) {
        const store::ValueKey key{query.evaluation, query.variant, query.split, step, query.quantity};
        if (const auto found = run.evaluated.find(key); found != run.evaluated.end()) {
            const std::size_t rows = declared.rows_of(run, key);
            values.emplace_back(step == last_step ? run.total_steps : step, found->second, rows);
            values.step = query.step ? values.back().x : -1;
            values.at_best_step = query.step == last_step && ends_at_best_step(run);
            values.other_rows =
                declared.is_on_probe_rows(key.quantity) && rows != member.probe_rows(key.set) ? rows : 0;
        }
    }
    return values;
}

Query query_for(const store::ValueKey& key) {
    return {.quantity = key.quantity,
            .split = key.set,
            .step = key.step,
            .evaluation = key.evaluation,
            .variant = key.variant};
}

double shown_value(const Member& member, const store::ValueKey& key) {
    const Values values = evaluated_values(member, query_for(key));
    return values.empty() || values.other_rows > 0
               ? store::undefined
               : evaluation::find_evaluation(key.evaluation).quantity(key.quantity).shown(values.front().number);
}

std::set<std::string> variants_of(const Member& member, std::string_view evaluation) {
    std::set<std::string> variants;
    for (const auto& [key, value] : member.run().evaluated) {
        if (key.evaluation == evaluation) {
            variants.insert(key.variant);
        }
    }
    return variants;
}

} // namespace eigenscope::results
