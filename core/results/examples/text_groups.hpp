#pragma once

#include "core/analysis/changes/changed_groups.hpp"
#include "core/results/runs/source.hpp"

namespace eigenscope::results {

/// Texts that fine-tuning merged, split or tore from their neighbours.
struct TextGroup {
    /// "merged", "split" or "torn".
    std::string change;
    /// Positions among the split's rows, in ascending order.
    std::vector<std::int64_t> examples;
    /// The group's distinctive words, with some of each part's.
    std::vector<std::string> words;
    /// A text that has those words, or else the one that changed most.
    std::int64_t example = 0;
    /// What a model did, as in "merged 40 texts on “tennis, match” with 31 on “football”".
    std::string predicate;
};

struct TextChanges {
    /// The largest comes first.
    std::vector<TextGroup> groups;
    /// For each of the split's rows, its value of `analysis::Changes::lost`, or NaN if it was not compared. It is empty
    /// if there are no vectors to compare.
    std::vector<float> lost;

    std::size_t bytes() const { return 16 * lost.size() + 500 * groups.size(); }
};

/// What changed among the vectors at `address` since before fine-tuning. Call it on a worker thread.
std::shared_ptr<const TextChanges> text_changes(const Source& source, const VectorAddress& address,
                                                const Progress& progress);

/// The examples' commonest labels with their counts, the commonest first.
std::vector<std::pair<std::string, std::size_t>> label_counts(const Member& member, const std::vector<store::Row>& rows,
                                                              std::span<const std::int64_t> examples);

} // namespace eigenscope::results
