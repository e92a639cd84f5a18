#pragma once

#include "core/record/messages.hpp"
#include "core/store/workspace.hpp"
#include "core/text/tokenizer.hpp"

namespace eigenscope::record {

/// The handed rows, in the workspace's terms.
struct PlacedRows {
    store::TaskSettings task;
    /// For each of the task's evaluation rows, its position among the handed ones.
    std::vector<std::size_t> handed_position;
};

/// Nothing unless the handed rows are those of `known`. Their order, the space around their texts and the names of
/// their labels may differ, since none changes the task. Rows that came as tokens need the model's `tokenizer`.
std::optional<PlacedRows> as_known_rows(const store::Workspace& workspace, const Start& start,
                                        const store::TaskSettings& known,
                                        const std::optional<text::Tokenizer>& tokenizer);

/// Writes them into the workspace as they are.
PlacedRows as_new_rows(const store::Workspace& workspace, const Start& start);

/// Throws InputError if there are no evaluation rows, or a label is none of the head's outputs.
void check_rows(const Start& start);

} // namespace eigenscope::record
