#include "core/analysis/dense.hpp"
#include "core/analysis/measures/measures.hpp"

namespace eigenscope::analysis {

MeasureGroup declare_anisotropy() {
    const auto compute = [](const MeasureInput& input) {
        // The cosines of all ordered pairs add up to the squared length of the unit vectors' sum.
        const Dense units = to_dense(*input.vectors).rowwise().normalized();
        const auto rows = static_cast<double>(units.rows());
        return std::vector{(units.colwise().sum().squaredNorm() - units.squaredNorm()) / (rows * (rows - 1))};
    };
    return {.basis = Basis::vectors,
            .measures = {{"anisotropy", "Anisotropy", Better::lower,
                          "The mean cosine similarity between the vectors of two different examples. A value near 1 "
                          "means that all vectors lie in a narrow cone. The vectors are not centred, so a large shared "
                          "offset is enough to cause that."}},
            .compute = compute,
            .recorded = true};
}

} // namespace eigenscope::analysis
