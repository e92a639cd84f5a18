#pragma once

#include "core/record/messages.hpp"
#include "core/store/workspace.hpp"
#include "core/text/tokenizer.hpp"

namespace eigenscope::record {

/// The rows that a training program sent, described as a task of the workspace.
struct PlacedRows {
    store::TaskSettings task;
    /// For each of the task's evaluation rows, its position among the rows that the program sent.
    std::vector<std::size_t> handed_position;
};

/// Returns nothing unless the program's rows are those of `known`. Their order, the whitespace around their texts and
/// the names of their labels may differ, since none changes the task. Rows that came as tokens need the model's
/// `tokenizer`.
std::optional<PlacedRows> as_known_rows(const store::Workspace& workspace, const Start& start,
                                        const store::TaskSettings& known,
                                        const std::optional<text::Tokenizer>& tokenizer);

/// Writes the program's rows into the workspace unchanged.
PlacedRows as_new_rows(const store::Workspace& workspace, const Start& start);

/// Throws InputError if there are no evaluation rows, or a label is not one of the head's outputs.
void check_rows(const Start& start);

} // namespace eigenscope::record
