#include "core/analysis/measures/measures.hpp"

#include "core/analysis/measures/class_geometry.hpp"
#include "core/analysis/measures/drift.hpp"
#include "core/analysis/measures/intrinsic_dimension.hpp"
#include "core/base/strings.hpp"

#include <array>
#include <numeric>

namespace eigenscope::analysis {
namespace {

constexpr std::array leading_counts{5, 10, 20};

std::vector<Measure> spectral_catalogue() {
    std::vector<Measure> all;
    const auto add_for_each_k = [&all](std::string_view key, std::string_view title, std::string_view meaning) {
        for (const int k : leading_counts) {
            all.push_back({fmt::format("{}_{}", key, k), fmt::format(fmt::runtime(title), k), Basis::spectrum,
                           fmt::format(fmt::runtime(meaning), k)});
        }
    };
    add_for_each_k("gm", "GM-{}",
                   "The geometric mean of the {} largest Gram eigenvalues. It grows with n and with the vectors' "
                   "length, and can rise while rank falls: read it beside RankMe and the mean norm.");
    add_for_each_k("hm", "HM-{}",
                   "The harmonic mean of the {} largest Gram eigenvalues, which the smallest of them dominates. It "
                   "grows with n and with the vectors' length: read it beside RankMe and the mean norm.");
    add_for_each_k("top_share", "Top-{} share",
                   "The share of all energy that the {} largest Gram eigenvalues hold. It is uncentred, so a common "
                   "offset alone brings it close to 1.");
    all.insert(
        all.end(),
        {{"rankme", "RankMe", Basis::spectrum,
          "An effective rank that ignores scale: the exponential of the entropy of the uncentred singular values. It "
          "cannot exceed n, and libraries that use eigenvalues under this name report far smaller numbers."},
         {"participation_ratio", "Participation ratio", Basis::spectrum,
          "How many directions share the variance about the mean. One or two outlier dimensions can dominate it."},
         {"alpha", "Power-law decay α", Basis::spectrum,
          "How steeply the centred eigenvalues fall from rank 11 to 100. It means little where the fit's R² is low, "
          "and needs more than 100 rows and 100 dimensions."},
         {"alpha_r2", "R² of α", Basis::spectrum,
          "How well a power law fits the eigenvalues from rank 11 to 100. Most smooth spectra score high."},
         {"mean_norm", "Mean norm", Basis::spectrum,
          "The mean length of a vector. It says nothing about diversity, but GM-k and HM-k grow with its square."}});
    return all;
}

std::vector<Measure> whole_catalogue() {
    std::vector<Measure> all = spectral_catalogue();
    all.insert(
        all.end(),
        {{"intrinsic_dimension", "Intrinsic dimension", Basis::vectors,
          "TwoNN's estimate from each point's two nearest neighbours. It is local: near-duplicate texts and few rows "
          "both lower it."},
         {"nc1", "NC1", Basis::classes,
          "Variance within classes relative to that between them. A good classifier lowers it too, so a fall need "
          "not be harmful."},
         {"nc2", "NC2", Basis::classes,
          "How far the class means are from a regular simplex. It does not apply to two classes."},
         {"nc3", "NC3", Basis::classes,
          "How far the head's last layer is from lining up with the class means of its own input. It is the same for "
          "either pooling, and needs a trained head."},
         {"nc4", "NC4", Basis::classes,
          "The share of rows where the head agrees with the nearest class mean. Both can agree and be wrong."},
         {"residual_rank", "Residual rank", Basis::classes,
          "The effective rank of the variance within classes: what survives apart from the label. Noise raises it as "
          "much as information does."},
         {"cka", "CKA to pre-trained", Basis::reference,
          "Debiased linear CKA: 1 for the pre-trained geometry, about 0 for an unrelated one. The strongest few "
          "directions decide it."},
         {"recoverability", "Recoverability", Basis::reference,
          "The share of the pre-trained vectors' variance that a linear map recovers, on held-out rows. With few rows "
          "it is below 1 even at step 0, so compare with that. Below 0, the map does worse than the mean."},
         {"neighbour_retention", "Neighbour retention", Basis::reference,
          "The mean Jaccard overlap of each row's 10 nearest neighbours before and after. It falls as n grows, and "
          "also when classes merely separate."}});
    return all;
}

} // namespace

const std::vector<Measure>& measures() {
    static const std::vector<Measure> all = whole_catalogue();
    return all;
}

const Measure& find_measure(std::string_view key) {
    std::vector<std::string> known;
    for (const Measure& measure : measures()) {
        if (measure.key == key) {
            return measure;
        }
        known.push_back(measure.key);
    }
    throw InputError("{}", unknown_name_message("measure", key, known));
}

MeasureValues spectral_measures(const Spectrum& spectrum) {
    const PowerLaw decay = power_law(spectrum.centred);
    MeasureValues values{{"rankme", rankme(spectrum.gram)},
                         {"participation_ratio", participation_ratio(spectrum.centred)},
                         {"alpha", decay.alpha},
                         {"alpha_r2", decay.r_squared},
                         {"mean_norm", spectrum.mean_norm}};
    for (const int k : leading_counts) {
        values[fmt::format("gm_{}", k)] = geometric_mean(spectrum.gram, k);
        values[fmt::format("hm_{}", k)] = harmonic_mean(spectrum.gram, k);
        values[fmt::format("top_share_{}", k)] = top_share(spectrum.gram, k);
    }
    return values;
}

MeasureValues vector_measures(const Matrix& embeddings, const Progress& progress) {
    return {{"intrinsic_dimension", intrinsic_dimension(embeddings, progress)}};
}

MeasureValues class_measures(const Matrix& embeddings, std::span<const int> labels, const Matrix& logits) {
    const ClassGeometry geometry = class_geometry(embeddings, labels, logits);
    return {{"nc1", geometry.nc1},
            {"nc2", geometry.nc2},
            {"nc3", geometry.nc3},
            {"nc4", geometry.nc4},
            {"residual_rank", geometry.residual_rank}};
}

MeasureValues reference_measures(const Matrix& before, const Matrix& after, const Progress& progress) {
    const std::vector<double> overlaps = neighbour_retention(before, after, progress);
    return {{"cka", debiased_cka(before, after)},
            {"recoverability", recoverability(before, after)},
            {"neighbour_retention", std::reduce(overlaps.begin(), overlaps.end()) / overlaps.size()}};
}

} // namespace eigenscope::analysis
