#pragma once

#include "core/run/run_context.hpp"
#include "core/store/events.hpp"

// Scores the retention tasks with the engine's model while a run goes on.
namespace eigenscope::run {

/// The vectors of a retention task's texts. The pre-trained model's are cached.
Matrix embed_texts(const RunContext& context, const train::LoadedModel& model, bool is_pretrained,
                   const store::RetentionTask& task, std::span<const std::string> texts);

/// The steps between the first and the last at which retention tasks are scored, with their names.
std::multimap<int, std::string> retention_checks(const RunContext& context, const TokenisedRows& training,
                                                 int total_steps);

/// The retention tasks that are cheap enough to score at each checkpoint of an imported run.
std::vector<std::string> cheap_retention_tasks(const RunContext& context);

store::RetentionEvent check_retention(const RunContext& context, const train::LoadedModel& model, int step,
                                      const std::string& set);

} // namespace eigenscope::run
