#include "core/train/distinct_rows.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace eigenscope::train {

DistinctRows::DistinctRows(std::span<const spec::Tokens> all) : all_(all) {
    const auto before = [](const spec::Tokens* one, const spec::Tokens* other) {
        return std::tie(one->ids, one->type_ids) < std::tie(other->ids, other->type_ids);
    };
    std::map<const spec::Tokens*, std::size_t, decltype(before)> firsts;
    places_.reserve(all.size());
    for (const auto& row : all) {
        places_.push_back(firsts.try_emplace(&row, firsts.size()).first->second);
    }
    if (firsts.size() < all.size()) {
        copies_.resize(firsts.size());
        for (const auto& [row, place] : firsts) {
            copies_[place] = *row;
        }
    }
}

void DistinctRows::spread(Matrix& matrix) const {
    if (copies_.empty() || matrix.empty()) {
        return;
    }
    matrix.rows = all_.size();
    matrix.values.resize(matrix.rows * matrix.columns);
    // Copying backwards is safe, since `places_[row] <= row`. The loop ends at row 0 at the latest, where the two are
    // equal.
    for (auto row = matrix.rows - 1; places_[row] != row; --row) {
        std::ranges::copy(matrix.row(places_[row]), matrix.row(row).begin());
    }
}

Progress DistinctRows::scaled(const Progress& progress) const {
    Progress of_all = progress;
    of_all.on_advance = [&progress, count = all_.size()](std::string_view activity, std::uint64_t done,
                                                         std::uint64_t total) {
        progress.advance(activity, total > 0 ? done * count / total : 0, count);
    };
    return of_all;
}

} // namespace eigenscope::train
