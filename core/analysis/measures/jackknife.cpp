#include "core/analysis/measures/jackknife.hpp"

#include "core/analysis/parallel.hpp"
#include "core/base/random.hpp"

#include <algorithm>

namespace eigenscope::analysis {
namespace {

/// Returns an empty matrix if `matrix` is null or empty.
Matrix kept_rows(const Matrix* matrix, const std::vector<std::size_t>& kept) {
    if (matrix == nullptr || matrix->empty()) {
        return {};
    }
    Matrix part(kept.size(), matrix->columns);
    for (std::size_t row = 0; row < kept.size(); ++row) {
        std::ranges::copy(matrix->row(kept[row]), part.row(row).begin());
    }
    return part;
}

MeasureValues measure_on(const std::vector<std::size_t>& kept, Basis basis, const MeasureInput& all) {
    const Matrix vectors = kept_rows(all.vectors, kept);
    const Matrix logits = kept_rows(all.logits, kept);
    const Matrix before = kept_rows(all.before, kept);
    const Spectrum own = basis == Basis::spectrum ? spectrum(vectors) : Spectrum();
    std::vector<int> labels(kept.size(), -1);
    if (!all.labels.empty()) {
        std::ranges::transform(kept, labels.begin(), [&](std::size_t row) { return all.labels[row]; });
    }
    return measure(basis, {&own, &vectors, labels, &logits, &before, {.stop = all.progress.stop}});
}

} // namespace

std::vector<std::size_t> jackknife_group_of_rows(std::size_t rows) {
    // Rows are grouped in pairs, so that even rows stay even when a group is left out. Recoverability is fitted on
    // them.
    const auto order = Random(derive_seed(0, "jackknife")).permutation((rows + 1) / 2);
    std::vector<std::size_t> groups(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        groups[row] = order[row / 2] % jackknife_groups;
    }
    return groups;
}

std::vector<MeasureValues> measure_without_groups(Basis basis, const MeasureInput& input) {
    const auto groups = jackknife_group_of_rows(input.vectors->rows);
    // Two rows or fewer form a single group, and leaving that out would leave nothing to measure.
    const std::size_t count = groups.size() > 2 ? std::ranges::max(groups) + 1 : 0;
    std::vector<MeasureValues> values(count);
    parallel_ranges(count, 1, [&](std::size_t first, std::size_t end) {
        for (std::size_t group = first; group < end; ++group) {
            throw_if_cancelled(input.progress.stop);
            std::vector<std::size_t> kept;
            for (std::size_t row = 0; row < groups.size(); ++row) {
                if (groups[row] != group) {
                    kept.push_back(row);
                }
            }
            values[group] = measure_on(kept, basis, input);
        }
    });
    return values;
}

} // namespace eigenscope::analysis
