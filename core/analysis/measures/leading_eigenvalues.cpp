#include "core/analysis/measures/measures.hpp"

#include <fmt/format.h>

#include <array>

namespace eigenscope::analysis {
namespace {

constexpr std::array leading_counts{5, 10, 20};

} // namespace

MeasureGroup declare_leading_eigenvalues() {
    MeasureGroup group{.basis = Basis::spectrum, .compute = [](const MeasureInput& input) {
                           std::vector<double> values;
                           for (const auto of_leading : {geometric_mean, harmonic_mean, top_share}) {
                               for (const int k : leading_counts) {
                                   values.push_back(of_leading(input.spectrum->gram, k));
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
    add("gm", "GM-{}", Better::neither,
        "The REPINA paper's measure of diversity: the geometric mean of the {} largest eigenvalues of the vectors' "
        "uncentred Gram matrix. It grows with the number of examples and with the vectors' length, so it can rise "
        "while their effective rank falls and search fails. Read it together with RankMe and the mean norm.");
    add("hm", "HM-{}", Better::neither,
        "The REPINA paper's second measure of diversity: the harmonic mean of the {} largest eigenvalues of the "
        "vectors' uncentred Gram matrix. The smallest of them dominates it. It grows with the number of examples and "
        "with the vectors' length, so read it together with RankMe and the mean norm.");
    add("top_share", "Top-{} share", Better::lower,
        "The sum of the {} largest eigenvalues of the vectors' Gram matrix, as a share of the sum of all its "
        "eigenvalues. A value near 1 means that a few directions dominate. The vectors are not centred, so a large "
        "shared offset is enough to cause that.");
    return group;
}

} // namespace eigenscope::analysis
