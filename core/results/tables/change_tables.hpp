#pragma once

#include "core/results/statistics/run_table.hpp"
#include "core/results/tables/study_results.hpp"

// Where compared models differ from their base.
namespace eigenscope::results {

/// The pooling that a condition's views open on.
spec::Pooling shown_pooling(const RunTable& run_table, std::size_t condition);

/// The CKA of a run's layer with the same layer before fine-tuning.
double cka_of(const RunTable& run_table, const Member& member, spec::Pooling pooling, int layer);
/// How far the layer's weights moved, in per cent.
Statistic weights_moved(int layer);

SummaryFigure cka_figure(const RunTable& run_table, std::size_t condition);

} // namespace eigenscope::results
