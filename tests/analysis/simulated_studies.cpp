#include "tests/analysis/simulated_studies.hpp"

#include "core/analysis/stats/difference.hpp"
#include "core/analysis/stats/scores.hpp"
#include "core/base/random.hpp"

#include <boost/math/distributions/normal.hpp>

#include <algorithm>
#include <cmath>

namespace eigenscope::test {
namespace {

analysis::SeedValues simulated_method(const SimulatedStudy& study, const std::vector<double>& ease, double accuracy,
                                      Random& random) {
    const Scenario& scenario = study.scenario;
    const double skill = quantile(
        boost::math::normal(0, std::hypot(1.0, std::hypot(scenario.run, scenario.method_by_row, scenario.run_by_row))),
        accuracy);
    std::vector<double> leaning = ease;
    std::ranges::for_each(leaning, [&](double& row) { row += skill + scenario.method_by_row * random.normal(); });

    analysis::SeedValues values;
    const std::vector<int> labels(study.rows, 1);
    for (std::size_t seed = 0; seed < study.seeds; ++seed) {
        const double luck = scenario.run * random.normal();
        const bool fails = random.uniform() < scenario.failures;
        std::vector<int> predictions(study.rows);
        std::ranges::transform(leaning, predictions.begin(), [&](double row) {
            return (fails ? 0 : row + luck) + scenario.run_by_row * random.normal() > 0 ? 1 : 0;
        });
        values.seeds.push_back(static_cast<std::int64_t>(seed));
        values.values.push_back(analysis::score(labels, predictions).accuracy);
        values.without_row.push_back(std::make_shared<std::vector<double>>(
            analysis::leave_one_out_scores(labels, predictions, -1, &analysis::Scores::accuracy)));
    }
    return values;
}

} // namespace

double share_significant(const SimulatedStudy& study, int studies) {
    constexpr double baseline_accuracy = 0.8;
    Random random(derive_seed(study.seeds, study.scenario.name, study.methods));
    double significant = 0;
    for (int round = 0; round < studies; ++round) {
        std::vector<double> ease(study.rows);
        std::ranges::generate(ease, [&] { return random.normal(); });
        const analysis::SeedValues baseline = simulated_method(study, ease, baseline_accuracy, random);
        std::vector<analysis::Difference> family(study.methods);
        std::ranges::generate(family, [&] {
            return analysis::difference_of(simulated_method(study, ease, baseline_accuracy + study.gain, random),
                                           baseline);
        });
        significant += std::ranges::any_of(analysis::holm(family), &analysis::TestResult::significant) ? 1 : 0;
    }
    return significant / studies;
}

} // namespace eigenscope::test
