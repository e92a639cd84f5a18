#include "core/analysis/measures/measures.hpp"

#include <cmath>
#include <numeric>

namespace eigenscope::analysis {

MeasureGroup declare_matrix_entropy() {
    const auto compute = [](const MeasureInput& input) {
        const std::vector<double>& variances = input.spectrum->centred;
        const double total = std::reduce(variances.begin(), variances.end());
        double entropy = total > 0 ? 0 : NAN;
        for (const double variance : variances) {
            entropy -= variance > 0 ? variance / total * std::log(variance / total) : 0;
        }
        return std::vector{entropy};
    };
    return {Basis::spectrum,
            {{"matrix_entropy", "Matrix entropy", Better::higher,
              "The entropy of the normalised eigenvalues of the vectors' covariance, which says how evenly the "
              "variance is spread over directions. It ignores the vectors' scale and any shared offset, and cannot "
              "exceed the logarithm of the number of examples.",
              "nats"}},
            compute};
}

} // namespace eigenscope::analysis
