#include "core/analysis/stats/over_tasks.hpp"

#include "core/analysis/undefined.hpp"
#include "core/base/random.hpp"

#include <algorithm>
#include <functional>
#include <ranges>

namespace eigenscope::analysis {
namespace {

using Sides = std::vector<TaskScores>;

Estimate bootstrapped(const Sides& sides, const std::function<double(const Sides&)>& statistic) {
    constexpr std::size_t draws = 2000;
    if (std::ranges::any_of(sides | std::views::join, [](const auto& task) { return task.size() < 2; })) {
        return {statistic(sides), {undefined, undefined}};
    }
    Random random(0);
    Sides drawn = sides;
    std::vector<double> values(draws);
    for (double& value : values) {
        for (std::size_t side = 0; side < sides.size(); ++side) {
            for (std::size_t task = 0; task < sides[side].size(); ++task) {
                // Drawing n − 1 of the n seeds corrects the plain bootstrap's underestimate of the variance.
                const std::vector<double>& own = sides[side][task];
                drawn[side][task].resize(own.size() - 1);
                std::ranges::generate(drawn[side][task], [&] { return own[random.below(own.size())]; });
            }
        }
        value = statistic(drawn);
    }
    std::ranges::sort(values);
    return {statistic(sides), {values[draws / 40], values[draws - 1 - draws / 40]}};
}

} // namespace

Estimate interquartile_mean(const TaskScores& scores) {
    return bootstrapped({scores}, [](const Sides& sides) {
        std::vector<double> all;
        std::ranges::copy(sides.front() | std::views::join, std::back_inserter(all));
        std::ranges::sort(all);
        return mean(std::span(all).subspan(all.size() / 4, all.size() - all.size() / 4 * 2));
    });
}

Estimate probability_of_improvement(const TaskScores& first, const TaskScores& second) {
    return bootstrapped({first, second}, [](const Sides& sides) {
        std::vector<double> by_task;
        for (std::size_t task = 0; task < sides[0].size(); ++task) {
            double wins = 0;
            for (const double own : sides[0][task]) {
                for (const double other : sides[1][task]) {
                    wins += tied(own, other) ? 0.5 : own > other ? 1 : 0;
                }
            }
            by_task.push_back(wins / static_cast<double>(sides[0][task].size() * sides[1][task].size()));
        }
        return mean(by_task);
    });
}

} // namespace eigenscope::analysis
