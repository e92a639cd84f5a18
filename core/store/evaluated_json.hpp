#pragma once

#include "core/store/evaluated_values.hpp"
#include "core/store/json.hpp"

// Where run.json holds the values of evaluations. Private to core/store.
namespace eigenscope::store {

void add_evaluated_values(Json& record, const EvaluatedValues& values);
EvaluatedValues read_evaluated_values(const Json& record);

} // namespace eigenscope::store
