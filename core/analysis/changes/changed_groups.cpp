#include "core/analysis/changes/changed_groups.hpp"

#include "core/analysis/changes/communities.hpp"
#include "core/analysis/undefined.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

namespace eigenscope::analysis {

namespace {

using Members = std::vector<std::uint32_t>;

/// Two sets are together at this share of the links that a random mixture would have between them. They are apart at a
/// quarter of what they have in the other model.
constexpr double least_mixing = 0.35;
constexpr double most_relative_mixing = 0.25;
/// Fewer links than this can vanish by chance.
constexpr double least_links = 2 * compared_neighbours;
/// A row was scattered if its links into its community fell from many to few.
constexpr double many_links = 0.7 * compared_neighbours;
constexpr double few_links = 0.2 * compared_neighbours;
/// A part below this share of its group was torn from the rest.
constexpr double least_split_share = 0.25;

/// The neighbours in one model, and the communities that they form.
class Neighbourhoods {
public:
    explicit Neighbourhoods(const Neighbours& neighbours)
        : neighbours_(neighbours), community_(communities_of(neighbours, compared_neighbours)),
          members_(std::ranges::max(community_) + 1) {
        for (std::uint32_t row = 0; row < community_.size(); ++row) {
            members_[community_[row]].push_back(row);
        }
    }

    const std::vector<Members>& communities() const { return members_; }

    /// The rows by their community here, the largest part first.
    std::vector<Members> parts_of(const Members& rows, std::size_t fewest) const {
        std::vector<Members> parts(members_.size());
        std::ranges::for_each(rows, [&](std::uint32_t row) { parts[community_[row]].push_back(row); });
        std::erase_if(parts, [&](const Members& part) { return part.size() < fewest; });
        std::ranges::stable_sort(parts, std::greater(), &Members::size);
        return parts;
    }

    /// The number of links from a row to some others, which are sorted.
    double links(std::uint32_t row, const Members& to) const {
        return std::ranges::count_if(neighbours_.of(row).first(compared_neighbours),
                                     [&](const Neighbour& other) { return std::ranges::binary_search(to, other.row); });
    }

    double links(const Members& from, const Members& to) const {
        return std::transform_reduce(from.begin(), from.end(), 0.0, std::plus(),
                                     [&](std::uint32_t row) { return links(row, to); });
    }

    bool are_together(const Members& first, const Members& second) const {
        return links(first, second) + links(second, first) >= least_links && mixing(first, second) >= least_mixing;
    }

    /// The links between two sets, as a share of those that they would have if their rows were shuffled together.
    double mixing(const Members& first, const Members& second) const {
        const double between = links(first, second) + links(second, first);
        const auto size = static_cast<double>(first.size() + second.size());
        // Rows that were scattered have few links left among them, and those say nothing.
        const double all =
            std::max(between + links(first, first) + links(second, second), size * compared_neighbours / 4);
        return between / (all * 2 * first.size() * second.size() / (size * size));
    }

private:
    const Neighbours& neighbours_;
    std::vector<std::uint32_t> community_;
    std::vector<Members> members_;
};

/// The parts of a community that are together in one model and apart in the other. A part that is not apart from an
/// earlier one is counted with it, since communities also cut through what has no gap.
std::vector<Members> parts_apart(const Members& community, const Neighbourhoods& together, const Neighbourhoods& apart,
                                 std::size_t fewest) {
    std::vector<Members> parts;
    for (Members& part : apart.parts_of(community, fewest)) {
        const auto same = std::ranges::find_if(parts, [&](const Members& other) {
            return apart.mixing(other, part) >
                   most_relative_mixing * std::max(together.mixing(other, part), least_mixing);
        });
        if (same != parts.end()) {
            same->insert(same->end(), part.begin(), part.end());
            std::ranges::sort(*same);
        } else if (parts.empty() || together.are_together(parts.front(), part)) {
            parts.push_back(std::move(part));
        }
    }
    std::ranges::stable_sort(parts, std::greater(), &Members::size);
    return parts;
}

/// Adds a merge or a split. Communities can cut one change into slices, so if an earlier group lies beside this one
/// part for part, it takes in these rows.
void add_group(ChangedGroup group, const Neighbourhoods& together, const Neighbourhoods& apart,
               std::vector<ChangedGroup>& groups) {
    constexpr double adjacent = most_relative_mixing * least_mixing;
    for (ChangedGroup& earlier : groups) {
        if (earlier.change != group.change || together.mixing(earlier.rows(), group.rows()) <= adjacent) {
            continue;
        }
        std::vector<Members> joined;
        std::vector<Members> left = earlier.parts;
        for (const Members& part : group.parts) {
            const auto beside =
                std::ranges::find_if(left, [&](const Members& own) { return apart.mixing(own, part) > adjacent; });
            if (beside != left.end()) {
                std::ranges::merge(*beside, part, std::back_inserter(joined.emplace_back()));
                left.erase(beside);
            }
        }
        if (joined.size() == group.parts.size()) {
            joined.insert(joined.end(), left.begin(), left.end());
            std::ranges::stable_sort(joined, std::greater(), &Members::size);
            earlier.parts = std::move(joined);
            return;
        }
    }
    groups.push_back(std::move(group));
}

/// Adds what became of one of the earlier communities.
void add_partings(const Members& community, const Neighbourhoods& before, const Neighbourhoods& after,
                  std::size_t fewest, std::vector<ChangedGroup>& groups) {
    std::vector<Members> parts = parts_apart(community, before, after, fewest);
    if (parts.size() > 1 && parts[1].size() >= least_split_share * (parts[0].size() + parts[1].size())) {
        add_group({ChangedGroup::Change::split, std::move(parts)}, before, after, groups);
        return;
    }
    // Where the typical row kept half of its links, as after a merge, some rows lose all of theirs by chance.
    std::vector<double> kept(community.size());
    std::ranges::transform(community, kept.begin(), [&](std::uint32_t row) { return after.links(row, community); });
    std::ranges::sort(kept);
    const double typical = kept[kept.size() / 2];
    const bool shows_scatter = typical >= many_links || typical <= few_links;
    Members torn;
    Members left;
    for (const std::uint32_t row : community) {
        const bool has_parted = std::ranges::any_of(
            parts | std::views::drop(1), [&](const Members& part) { return std::ranges::binary_search(part, row); });
        const bool is_scattered =
            shows_scatter && before.links(row, community) >= many_links && after.links(row, community) <= few_links;
        (has_parted || is_scattered ? torn : left).push_back(row);
    }
    if (torn.size() >= fewest) {
        groups.push_back({ChangedGroup::Change::torn, {std::move(torn)}, std::move(left)});
    }
}

std::vector<ChangedGroup> changed_groups(const Neighbourhoods& before, const Neighbourhoods& after, std::size_t rows) {
    const std::size_t fewest = std::clamp<std::size_t>(rows / 100, 6, 25);
    std::vector<ChangedGroup> groups;
    for (const Members& community : before.communities()) {
        add_partings(community, before, after, fewest, groups);
    }
    std::vector<bool> is_torn(rows);
    for (const ChangedGroup& group : groups) {
        for (const std::uint32_t row : group.parts.front()) {
            is_torn[row] = group.change == ChangedGroup::Change::torn;
        }
    }
    for (Members community : after.communities()) {
        // Torn rows land somewhere, which is no second change.
        std::erase_if(community, [&](std::uint32_t row) { return is_torn[row]; });
        if (auto parts = parts_apart(community, after, before, fewest); parts.size() > 1) {
            add_group({ChangedGroup::Change::merged, std::move(parts)}, after, before, groups);
        }
    }
    std::ranges::stable_sort(groups, std::greater(), [](const ChangedGroup& group) {
        return group.rows().size() - (group.parts.size() > 1 ? group.parts.front().size() : 0);
    });
    return groups;
}

} // namespace

std::vector<std::uint32_t> ChangedGroup::rows() const {
    Members all;
    for (const Members& part : parts) {
        all.insert(all.end(), part.begin(), part.end());
    }
    std::ranges::sort(all);
    return all;
}

Changes changes_between(const Matrix& before, const Matrix& after, const Progress& progress) {
    const Neighbours earlier = quick_neighbours(before, 3 * compared_neighbours, progress);
    const Neighbours later = quick_neighbours(after, 3 * compared_neighbours, progress);
    Changes changes{.lost = std::vector<float>(before.rows)};
    const std::size_t k = std::min(compared_neighbours, earlier.k);
    for (std::size_t row = 0; row < before.rows; ++row) {
        const auto lost_of = [&](std::size_t count) {
            return static_cast<float>(count - shared_neighbours(earlier.of(row), later.of(row), count));
        };
        changes.lost[row] = lost_of(k) + lost_of(earlier.k) / 100;
    }
    if (earlier.k > 2 * compared_neighbours) {
        changes.groups = changed_groups(Neighbourhoods(earlier), Neighbourhoods(later), before.rows);
    }
    return changes;
}

double mean_pair_cosine(const Matrix& vectors, std::span<const std::uint32_t> rows) {
    // The squared length of the sum of the directions adds up the cosines of all ordered pairs.
    std::vector<double> sum(vectors.columns);
    double own_cosines = 0;
    for (const std::uint32_t row : rows) {
        const auto vector = vectors.row(row);
        if (const double length = std::sqrt(std::transform_reduce(vector.begin(), vector.end(), 0.0, std::plus(),
                                                                  [](double value) { return value * value; }));
            length > 0) {
            std::ranges::transform(sum, vector, sum.begin(),
                                   [&](double total, double value) { return total + value / length; });
            ++own_cosines;
        }
    }
    const auto count = static_cast<double>(rows.size());
    return count < 2
               ? undefined
               : (std::inner_product(sum.begin(), sum.end(), sum.begin(), 0.0) - own_cosines) / (count * (count - 1));
}

} // namespace eigenscope::analysis
