#include "core/results/query/retention_query.hpp"

#include "core/evaluation/retention.hpp"

#include <algorithm>

namespace eigenscope::results {

std::vector<store::ValueKey> retention_sets(const Source& source, const std::vector<Group>& groups) {
    std::vector<store::ValueKey> keys;
    for (const Group& group : groups) {
        for (const std::string& id : group.runs) {
            for (const store::ValueKey& key :
                 evaluation::retention_keys(source.record(id), source.study().probe_metrics)) {
                if (std::ranges::count(keys, key.set, &store::ValueKey::set) == 0) {
                    keys.push_back(key);
                }
            }
        }
    }
    std::ranges::stable_partition(keys, [](const store::ValueKey& key) { return key.set != store::general_set; });
    return keys;
}

Query retention_query(store::ValueKey key, std::string_view quantity) {
    key.quantity = quantity == retention_score ? key.quantity : quantity;
    Query query = query_for(key);
    query.step.reset();
    return query;
}

bool asks_for_retention_curve(const Query& query) {
    return query.evaluation == retention_score && query.variant.empty() && !query.step;
}

Values retention_values(const store::History& history, const Member& member, const Query& query) {
    Values values = evaluated_values(member, query);
    const auto& tasks = member.run().configuration.task.retention;
    for (const store::RetentionEvent& event : history.retention) {
        const auto place = std::ranges::lower_bound(values, event.step, {}, &Value::x);
        if (event.set == query.split && tasks.contains(event.set) && event.scores.contains(query.quantity) &&
            (place == values.end() || place->x != event.step)) {
            values.insert(place, {event.step, event.scores.at(query.quantity), tasks.at(event.set).eval.rows.count});
        }
    }
    return values;
}

} // namespace eigenscope::results
