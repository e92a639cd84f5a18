#include "core/data/splits.hpp"

#include "core/base/error.hpp"
#include "core/base/random.hpp"
#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/labels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace eigenscope::data {

namespace {

std::string text_key(const Example& example) {
    // Folding removes tabs, so two different pairs cannot have the same key.
    return folded(example.text) + '\t' + folded(example.text_pair.value_or(""));
}

Rows sorted(Rows rows) {
    std::ranges::sort(rows);
    return rows;
}

std::size_t share_of(std::size_t count, double share) {
    return std::llround(share * static_cast<double>(count));
}

/// Returns each class's rows in random order. Classes are ordered by their first shuffled row, not by their index, so
/// that renaming them changes no split.
std::vector<Rows> shuffled_classes(std::span<const int> labels, Rows pool, std::uint64_t seed) {
    Random(seed).shuffle(pool);
    std::vector<Rows> classes;
    std::map<int, std::size_t> position_of;
    for (const auto row : pool) {
        const auto position = position_of.try_emplace(labels[row], classes.size()).first->second;
        classes.resize(position_of.size());
        classes[position].push_back(row);
    }
    return classes;
}

/// Takes the first `count` rows of an order in which each class is evenly spread, so that every prefix has the classes'
/// proportions. `turn(k, n)` gives the position of the k-th of a class's n rows. Rows beyond 1 are never taken.
Rows take_evenly(const std::vector<Rows>& classes, std::size_t count, double (*turn)(double k, double n)) {
    std::vector<std::pair<double, std::size_t>> order;
    for (const auto& rows : classes) {
        for (std::size_t index = 0; index < rows.size(); ++index) {
            order.emplace_back(turn(static_cast<double>(index), static_cast<double>(rows.size())), rows[index]);
        }
    }
    std::ranges::stable_sort(order, {}, [](const auto& entry) { return entry.first; });
    Rows taken;
    for (std::size_t index = 0; index < std::min(count, order.size()) && order[index].first <= 1; ++index) {
        taken.push_back(order[index].second);
    }
    return sorted(std::move(taken));
}

/// A pool's groups in random order, and how many rows of each class have been taken from it.
class GroupDraw {
public:
    GroupDraw(std::span<const int> labels, const Rows& pool, std::uint64_t seed, std::span<const std::string> groups)
        : labels_(labels) {
        std::unordered_map<std::string, std::size_t> position_of;
        for (const auto row : pool) {
            // "P7" and "p7", or 7 and 7.0, are one patient.
            const auto position = position_of.try_emplace(label_key(groups[row]), members.size()).first->second;
            members.resize(position_of.size());
            members[position].push_back(row);
            ++sizes_[labels[row]];
        }
        Random(seed).shuffle(members);
    }

    /// Returns a positive gain if taking the rows brings the share taken of each class nearer to `fraction`. Returns
    /// nothing if it would leave a class without a row.
    std::optional<double> gain(const Rows& rows, double fraction) {
        std::map<int, double> added;
        for (const auto row : rows) {
            ++added[labels_[row]];
        }
        double sum = 0;
        for (const auto& [label, count] : added) {
            if (taken_[label] + count >= sizes_[label]) {
                return std::nullopt;
            }
            const double wanted = (fraction * sizes_[label]) - taken_[label];
            sum += ((wanted * wanted) - ((wanted - count) * (wanted - count))) / sizes_[label];
        }
        return sum;
    }

    void take(const Rows& rows) {
        std::ranges::for_each(rows, [&](auto row) { ++taken_[labels_[row]]; });
    }

    std::vector<Rows> members;

private:
    std::span<const int> labels_;
    std::map<int, double> sizes_;
    std::map<int, double> taken_;
};

/// Takes groups in random order, each if it brings the classes' shares in eval nearer to `fraction`.
Rows take_groups(std::span<const int> labels, const Rows& pool, double fraction, std::uint64_t seed,
                 std::span<const std::string> groups) {
    GroupDraw draw(labels, pool, seed, groups);
    const auto& members = draw.members;
    if (members.size() < 2) {
        throw InputError("all rows are in one group, so they cannot be split by group; choose another column");
    }
    Rows eval;
    for (const auto& rows : members) {
        if (draw.gain(rows, fraction) > 0) {
            eval.insert(eval.end(), rows.begin(), rows.end());
            draw.take(rows);
        }
    }
    if (eval.empty()) {
        throw InputError("none of the {} fits into an eval_fraction of {} and leaves every class in train; raise it, "
                         "or group by another column",
                         counted(members.size(), "group"), fraction);
    }
    return sorted(std::move(eval));
}

} // namespace

Rows all_rows(std::size_t count) {
    Rows rows(count);
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

Rows rows_except(const Rows& pool, const Rows& taken) {
    Rows rest;
    std::ranges::set_difference(pool, taken, std::back_inserter(rest));
    return rest;
}

Rows distinct_rows(std::span<const Example> examples) {
    Rows rows;
    std::unordered_set<std::string> seen(examples.size());
    for (std::size_t row = 0; row < examples.size(); ++row) {
        if (seen.insert(text_key(examples[row])).second) {
            rows.push_back(row);
        }
    }
    return rows;
}

Rows overlapping_rows(std::span<const Example> train, std::span<const Example> eval) {
    std::unordered_map<std::string, Rows> unseen;
    for (std::size_t row = 0; row < eval.size(); ++row) {
        unseen[text_key(eval[row])].push_back(row);
    }
    Rows rows;
    for (const auto& example : train) {
        if (const auto match = unseen.extract(text_key(example))) {
            rows.insert(rows.end(), match.mapped().begin(), match.mapped().end());
        }
    }
    return sorted(std::move(rows));
}

Split stratified_split(std::span<const int> labels, const Rows& pool, double fraction, std::uint64_t seed,
                       std::span<const std::string> groups) {
    if (std::isnan(fraction) || fraction <= 0 || fraction >= 1) {
        throw InputError("eval_fraction is {}, but must lie between 0 and 1, such as 0.2", fraction);
    }
    seed = derive_seed(seed, "split");
    // A class's last row stays in train, or the model could never predict it.
    const auto turn = [](double k, double n) { return k + 1 == n ? 2 : (k + 0.5) / n; };
    auto eval = groups.empty()
                    ? take_evenly(shuffled_classes(labels, pool, seed), share_of(pool.size(), fraction), turn)
                    : take_groups(labels, pool, fraction, seed, groups);
    if (eval.empty()) {
        throw InputError("an eval_fraction of {} of {} leaves none to evaluate on; raise it, or add rows", fraction,
                         counted(pool.size(), "row"));
    }
    return {.train = rows_except(pool, eval), .eval = std::move(eval)};
}

std::vector<Rows> groups_to_hold_out(std::span<const int> labels, const Rows& pool, std::size_t count,
                                     std::uint64_t seed, std::span<const std::string> groups) {
    GroupDraw draw(labels, pool, derive_seed(seed, "holdout"), groups);
    const double fraction = static_cast<double>(count) / static_cast<double>(pool.size());
    std::vector<Rows> held;
    std::size_t total = 0;
    const auto take_those = [&](const auto& fits) {
        for (auto& rows : draw.members) {
            if (const auto gain = rows.empty() ? std::nullopt : draw.gain(rows, fraction); gain && fits(rows, *gain)) {
                draw.take(rows);
                total += rows.size();
                held.push_back(std::exchange(rows, {}));
            }
        }
    };
    const auto comes_nearer = [&](const Rows& rows) { return 2 * total + rows.size() < 2 * count; };
    take_those([&](const Rows& rows, double gain) { return gain > 0 && comes_nearer(rows); });
    // With many classes, the share of each may be under half a row.
    take_those([&](const Rows& rows, double /*gain*/) { return comes_nearer(rows); });
    // If no group has been taken, takes the smallest.
    std::ranges::stable_sort(draw.members, {}, &Rows::size);
    take_those([&](const Rows& /*rows*/, double /*gain*/) { return held.empty() && count > 0; });
    return held;
}

Rows stratified_subset(std::span<const int> labels, const Rows& pool, std::size_t count, std::uint64_t seed) {
    if (count > pool.size()) {
        throw InputError("{} were asked for, but only {} are there to choose from", counted(count, "row"), pool.size());
    }
    // Every class's first row comes before any second row, starting with the largest class.
    const auto turn = [](double k, double n) { return k == 0 ? -n : (k + 0.5) / n; };
    return take_evenly(shuffled_classes(labels, pool, derive_seed(seed, "subset")), count, turn);
}

Rows subset_per_class(std::span<const int> labels, const Rows& pool, std::size_t count, std::uint64_t seed,
                      std::span<const std::string> names, const Rows& reserve) {
    Rows taken;
    for (auto& rows : shuffled_classes(labels, pool, derive_seed(seed, "subset"))) {
        if (rows.size() < count) {
            const int label = labels[rows.front()];
            std::ranges::copy_if(reserve, std::back_inserter(rows), [&](auto row) { return labels[row] == label; });
        }
        if (rows.size() < count) {
            throw InputError("{} per class were asked for, but the class '{}' has only {}", counted(count, "row"),
                             names[labels[rows.front()]], rows.size());
        }
        std::copy_n(rows.begin(), count, std::back_inserter(taken));
    }
    return sorted(std::move(taken));
}

NoisyLabels add_label_noise(std::span<const int> labels, const Rows& pool, int class_count, double share,
                            std::uint64_t seed) {
    if (std::isnan(share) || share < 0 || share > 1) {
        throw InputError("label_noise is {}, but must be a share from 0 to 1, such as 0.1 for 10%", share);
    }
    if (share > 0 && class_count < 2) {
        throw InputError("label_noise needs at least two classes");
    }
    Random random(derive_seed(seed, "label noise"));
    auto flipped = pool;
    random.shuffle(flipped);
    flipped.resize(share_of(pool.size(), share));
    std::vector<int> noisy(labels.begin(), labels.end());
    for (const auto row : flipped) {
        noisy[row] = (labels[row] + 1 + static_cast<int>(random.below(class_count - 1))) % class_count;
    }
    return {.labels = std::move(noisy), .flipped = sorted(std::move(flipped))};
}

} // namespace eigenscope::data
