#pragma once

#include "core/analysis/neighbours.hpp"
#include "core/analysis/packed_rows.hpp"
#include "core/analysis/parallel.hpp"

namespace eigenscope::analysis {

/// Rows that many others are compared with, through float32 products.
class DistancesTo {
public:
    explicit DistancesTo(const Matrix& rows) : packed_(row_pointers(rows), rows.columns), squared_norms_(rows.rows) {
        const std::vector<float> origin(rows.columns);
        for (std::size_t row = 0; row < rows.rows; ++row) {
            squared_norms_[row] = squared_distance(rows.row(row), origin);
        }
    }

    /// Calls `use(query, scores)`. A score is the squared distance to a row, minus the query's own squared norm.
    template <typename Use>
    void compare(const Matrix& queries, const Use& use) const {
        const std::vector<const float*> pointers = row_pointers(queries);
        std::vector<float> products;
        for (std::size_t first = 0; first < queries.rows; first += PackedRows<float>::block) {
            const std::size_t count = std::min(PackedRows<float>::block, queries.rows - first);
            packed_.multiply(std::span(pointers).subspan(first, count), products);
            for (std::size_t query = 0; query < count; ++query) {
                const std::span scores(products.data() + query * packed_.stride(), squared_norms_.size());
                const float* norms = squared_norms_.data();
#pragma omp simd
                for (std::size_t row = 0; row < scores.size(); ++row) {
                    scores[row] = norms[row] - 2 * scores[row];
                }
                use(first + query, scores);
            }
        }
    }

private:
    PackedRows<float> packed_;
    std::vector<float> squared_norms_;
};

} // namespace eigenscope::analysis
