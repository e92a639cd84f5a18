#pragma once

#include "core/data/dataset.hpp"

#include <cstdint>
#include <span>

// Every function here is pure: the same arguments give the same rows on every machine. Each derives its own random
// stream from `seed`, so one data seed serves them all. `labels` has a class index from 0 for every row of the file.
namespace eigenscope::data {

/// Row positions in a data set, in ascending order.
using Rows = std::vector<std::size_t>;

Rows all_rows(std::size_t count);

/// The rows of `pool` that are not in `taken`.
Rows rows_except(const Rows& pool, const Rows& taken);

/// The first row of each distinct text or pair, ignoring case and spacing.
Rows distinct_rows(std::span<const Example> examples);

/// The rows of `eval` whose text or pair is also in `train`, ignoring case and spacing.
Rows overlapping_rows(std::span<const Example> train, std::span<const Example> eval);

struct Split {
    Rows train;
    Rows eval;
};

/// Moves `fraction` of `pool` to eval, class by class. With `groups`, which has a value for every row of the file,
/// rows of one group stay on one side. Throws InputError if a side would be empty.
Split stratified_split(std::span<const int> labels, const Rows& pool, double fraction, std::uint64_t seed,
                       std::span<const std::string> groups = {});

/// Returns whole groups of `pool` that have about `count` rows in all, are near its class proportions, and leave a row
/// of every class. The result is empty if every group would use up a class.
std::vector<Rows> groups_to_hold_out(std::span<const int> labels, const Rows& pool, std::size_t count,
                                     std::uint64_t seed, std::span<const std::string> groups);

/// Returns `count` rows of `pool` in its class proportions, with every class present if `count` allows. For one seed, a
/// smaller subset is contained in a larger one. Throws InputError if the pool is too small.
Rows stratified_subset(std::span<const int> labels, const Rows& pool, std::size_t count, std::uint64_t seed);

/// Returns `count` rows of each class in `pool`. A class with too few is filled up from the start of `reserve`, which
/// need not be sorted. Throws InputError, naming the class from `names`, if it still has too few.
Rows subset_per_class(std::span<const int> labels, const Rows& pool, std::size_t count, std::uint64_t seed,
                      std::span<const std::string> names, const Rows& reserve = {});

struct NoisyLabels {
    /// One label for every row of the file.
    std::vector<int> labels;
    Rows flipped;
};

/// Gives round(`share` × size) rows of `pool` another class, drawn uniformly. For one seed, the rows flipped at a
/// lower share are also flipped, to the same class, at a higher.
NoisyLabels add_label_noise(std::span<const int> labels, const Rows& pool, int class_count, double share,
                            std::uint64_t seed);

} // namespace eigenscope::data
