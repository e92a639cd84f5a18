#pragma once

// The part of a snapshot that only a task that is scored from vectors has, whichever program embeds the texts.

#include "core/snapshot/encoded_split.hpp"
#include "core/store/run_plan.hpp"

#include <functional>

namespace eigenscope::snapshot {

/// Embeds some texts of one side of a split. A position is that of a row, or for a document its place in the corpus.
using SideEncoder = std::function<Matrix(spec::Side side, const std::vector<std::size_t>& positions)>;

/// The position of the text that each of these rows is shown with: its second text, or its best answer.
std::vector<std::size_t> second_positions(const store::Split& split, const LabelledRows& rows,
                                          const std::vector<std::size_t>& positions);

/// What takes the place of those rows' logits. A search embeds the whole corpus for it.
Matrix compare_texts(const store::TaskSettings& task, const store::Split& split, const LabelledRows& rows,
                     const std::vector<std::size_t>& positions, const SideEncoder& encode, const Progress& progress);

/// Gives an encoded split its `pairs`, its `geometry` and its logits. A search has logits only if it covers all rows.
void add_pairs(store::SplitSnapshot& snapshot, const store::TaskSettings& task, const store::Split& split,
               const LabelledRows& rows, const SideEncoder& encode, Coverage coverage, const Progress& progress);

/// Sets the snapshot's `geometry` from its `pairs`.
void measure_pairs(store::SplitSnapshot& snapshot, const store::Split& split, const LabelledRows& rows);

} // namespace eigenscope::snapshot
