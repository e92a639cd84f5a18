#pragma once

#include "core/results/query/query.hpp"

// Queries for the course of retention over training.
namespace eigenscope::results {

/// The keys of `evaluation::retention_keys` for the selected runs, one for each set. The general set comes last.
std::vector<store::ValueKey> retention_sets(const Source& source, const std::vector<Group>& groups);

/// Asks for every step of a key's set. `quantity` is `retention_score` for the key's own metric, or neighbours kept.
Query retention_query(store::ValueKey key, std::string_view quantity);

/// The part of `values_of` that answers such a query: the evaluation's values at both ends, and the events between.
Values retention_values(const store::History& history, const Member& member, const Query& query);

/// Whether `retention_values` answers the query.
bool asks_for_retention_curve(const Query& query);

} // namespace eigenscope::results
