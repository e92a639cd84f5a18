#include "core/analysis/measures/measures.hpp"

#include <fmt/format.h>

#include <array>

namespace eigenscope::analysis {
namespace {

constexpr std::array leading_counts{5, 10, 20};

} // namespace

MeasureGroup declare_leading_eigenvalues() {
    MeasureGroup group{.basis = Basis::spectrum, .compute = [](const Evidence& evidence) {
                           std::vector<double> values;
                           for (const auto of_leading : {geometric_mean, harmonic_mean, top_share}) {
                               for (const int k : leading_counts) {
                                   values.push_back(of_leading(evidence.spectrum->gram, k));
                               }
                           }
                           return values;
                       }};
    const auto add = [&](std::string_view name, std::string_view title, Better better, std::string_view meaning) {
        for (const int k : leading_counts) {
            group.measures.push_back({fmt::format("{}_{}", name, k), fmt::format(fmt::runtime(title), k), better,
                                      fmt::format(fmt::runtime(meaning), k)});
        }
    };
    add("gm", "GM-{}", Better::higher,
        "The geometric mean of the {} largest Gram eigenvalues. It grows with n and with the vectors' "
        "length, and can rise while rank falls: read it beside RankMe and the mean norm.");
    add("hm", "HM-{}", Better::higher,
        "The harmonic mean of the {} largest Gram eigenvalues, which the smallest of them dominates. It "
        "grows with n and with the vectors' length: read it beside RankMe and the mean norm.");
    add("top_share", "Top-{} share", Better::lower,
        "The share of all energy that the {} largest Gram eigenvalues hold. It is uncentred, so a common "
        "offset alone brings it close to 1.");
    return group;
}

} // namespace eigenscope::analysis
