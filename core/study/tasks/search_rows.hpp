#pragma once

// Turns the rows that were drawn for a retrieval task into training pairs, and into queries with a corpus.

#include "core/study/tasks/task_rows.hpp"

namespace eigenscope::study {

/// `drawn` has the rows of `draw`, which are queries or texts with classes. The result's rows go into `files`.
Draw as_search(const TaskData& task, Draw draw, const RowFiles& drawn, RowFiles& files);

/// Stores the set's queries and documents. Each query's row is the one at its place in `rows`, if there are any.
store::Split stored_search(const data::RetrievalSet& set, RowFiles& files, std::vector<store::Row> rows = {});

} // namespace eigenscope::study
