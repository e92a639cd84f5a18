#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"

#include <cstdint>
#include <vector>

// What became of each row's neighbours by cosine. docs/reference/findings.md gives the rules.
namespace eigenscope::analysis {

inline constexpr std::size_t compared_neighbours = 10;

struct ChangedGroup {
    /// The parts of a merged group were apart and are now neighbours, and those of a split group have parted. The rows
    /// of a torn group have left a larger one.
    enum class Change { merged, split, torn };

    Change change;
    /// The largest part comes first. A torn group has one.
    std::vector<std::vector<std::uint32_t>> parts;
    /// For a torn group, the rows that it left.
    std::vector<std::uint32_t> left;

    /// The rows of all parts, in ascending order.
    std::vector<std::uint32_t> rows() const;
};

struct Changes {
    /// The group in which most rows moved comes first. Those of its largest part count as having stayed, unless it was
    /// torn.
    std::vector<ChangedGroup> groups;
    /// How many of its nearest neighbours each row has lost. The fraction ranks equal counts, by wider neighbourhoods.
    std::vector<float> lost;
};

/// Both matrices hold the same rows, and may differ in width. Throws InputError unless they are finite.
Changes changes_between(const Matrix& before, const Matrix& after, const Progress& progress = {});

/// The mean cosine of all pairs of different rows among these. It is NaN with fewer than two.
double mean_pair_cosine(const Matrix& vectors, std::span<const std::uint32_t> rows);

} // namespace eigenscope::analysis
