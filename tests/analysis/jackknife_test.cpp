#include "core/analysis/measures/jackknife.hpp"
#include "core/analysis/stats/difference.hpp"
#include "core/base/random.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace eigenscope::analysis {
namespace {

TEST(Jackknife, GivesTheStandardErrorOfAMeanOverRows) {
    // The rows have one column, so the mean norm is the mean of the groups' means, which all have 20 rows.
    Matrix lengths(200, 1);
    std::ranges::generate(lengths.values, [random = Random(1)]() mutable { return 1 + random.uniform(); });
    std::vector<double> group_means(jackknife_groups);
    for (std::size_t row = 0; const std::size_t group : jackknife_group_of_rows(200)) {
        group_means.at(group) += lengths.values[row++] / 20.0;
    }
    auto left_out = std::make_shared<std::vector<double>>();
    for (const MeasureValues& values : measure_without_groups(Basis::spectrum, {.vectors = &lengths})) {
        left_out->push_back(values.at("mean_norm"));
    }
    const auto zeros = std::make_shared<std::vector<double>>(jackknife_groups);
    const Difference difference =
        difference_of({{1, 2}, {0, 0}, {left_out, left_out}, true}, {{1, 2}, {0, 0}, {zeros, zeros}, true});
    // t(0.975, 9) = 2.262157.
    EXPECT_NEAR(difference.interval().high, 2.262157 * standard_deviation(group_means) / std::sqrt(10), 1e-6);
}

/// Three classes in `columns` dimensions. Methods of one `rows_seed` share the rows, and each adds noise of its own
/// that is the same in every seed, so over all rows no measure differs between them.
struct SimulatedMethod {
    Matrix before;
    Matrix vectors;
    Matrix logits{60, 3};
    std::vector<int> labels;

    SimulatedMethod(std::size_t columns, std::uint64_t rows_seed, std::uint64_t own_seed)
        : before(60, columns), vectors(60, columns) {
        Random shared(derive_seed(rows_seed, "rows"));
        Random own(derive_seed(rows_seed, "method", own_seed));
        for (std::size_t row = 0; row < vectors.rows; ++row) {
            const std::size_t label = labels.emplace_back(shared.below(3));
            for (std::size_t column = 0; column < columns; ++column) {
                const double scale = 1 / std::sqrt(1.0 + column);
                before.row(row)[column] = scale * shared.normal() + (column == label ? 2 : 0);
                vectors.row(row)[column] = before.row(row)[column] + 0.5 * scale * own.normal();
            }
            std::ranges::copy(vectors.row(row).first(3), logits.row(row).begin());
        }
    }

    std::map<std::string, SeedValues> values() const {
        const Spectrum whole = spectrum(vectors);
        const MeasureInput evidence{&whole, &vectors, labels, &logits, &before};
        std::map<std::string, SeedValues> all;
        for (const Basis basis : {Basis::spectrum, Basis::vectors, Basis::classes, Basis::reference}) {
            const auto without_groups = measure_without_groups(basis, evidence);
            for (const auto& [name, value] : measure(basis, evidence)) {
                auto left_out = std::make_shared<std::vector<double>>();
                for (const MeasureValues& part : without_groups) {
                    left_out->push_back(part.at(name));
                }
                all[name] = {{1, 2}, {value, value}, {left_out, left_out}, true};
            }
        }
        return all;
    }
};

TEST(Jackknife, FalsePositivesAreAtMostOneInTwentyWhereOnlyTheRowsDiffer) {
    constexpr int studies = 100;
    for (const std::size_t columns : {24, 80}) {
        std::map<std::string, double> significant;
        for (int study = 0; study < studies; ++study) {
            const auto second = SimulatedMethod(columns, study, 2).values();
            for (const auto& [name, first] : SimulatedMethod(columns, study, 1).values()) {
                significant[name] += difference_of(first, second.at(name)).p_value() < significance ? 1.0 / studies : 0;
            }
        }
        ASSERT_EQ(significant.size(), measures().size());
        // The limit allows three standard errors, because about fifty rates are tested.
        for (const auto& [name, share] : significant) {
            EXPECT_LE(share, significance + 3 * std::sqrt(significance * (1 - significance) / studies)) << name;
        }
    }
}

} // namespace
} // namespace eigenscope::analysis
