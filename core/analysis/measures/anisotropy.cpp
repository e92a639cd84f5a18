#include "core/analysis/dense.hpp"
#include "core/analysis/measures/measures.hpp"

namespace eigenscope::analysis {

MeasureGroup declare_anisotropy() {
    const auto compute = [](const Evidence& evidence) {
        // The cosines of all ordered pairs add up to the squared length of the unit vectors' sum.
        const Dense units = to_dense(*evidence.vectors).rowwise().normalized();
        const auto rows = static_cast<double>(units.rows());
        return std::vector{(units.colwise().sum().squaredNorm() - units.squaredNorm()) / (rows * (rows - 1))};
    };
    return {.basis = Basis::vectors,
            .measures = {{"anisotropy", "Anisotropy", Better::lower,
                          "The mean cosine between two different rows. Near 1, all vectors lie in a narrow cone, which "
                          "a common offset alone brings about."}},
            .compute = compute,
            .recorded = true};
}

} // namespace eigenscope::analysis
