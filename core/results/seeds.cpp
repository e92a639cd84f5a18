#include "core/results/seeds.hpp"

#include "core/analysis/undefined.hpp"

#include <cmath>

namespace eigenscope::results {

Trace smoothed(const Trace& trace, double weight) {
    Trace result = trace;
    double sum = 0;
    double total_weight = 0;
    for (auto& [x, y] : result) {
        if (std::isfinite(y)) {
            sum = weight * sum + y;
            total_weight = weight * total_weight + 1;
            y = sum / total_weight;
        }
    }
    return result;
}

Series mean_series(Key key, const std::vector<Trace>& traces) {
    struct Moments {
        int count = 0;
        double mean = 0;
        double squares = 0;
    };
    std::map<double, Moments> by_x;
    for (const Trace& trace : traces) {
        for (const auto& [x, y] : trace) {
            Moments& moments = by_x[x];
            if (std::isfinite(y)) {
                const double change = y - moments.mean;
                moments.mean += change / ++moments.count;
                moments.squares += change * (y - moments.mean);
            }
        }
    }
    Series series{std::move(key)};
    for (const auto& [x, moments] : by_x) {
        series.x.push_back(x);
        series.y.push_back(moments.count > 0 ? moments.mean : analysis::undefined);
        series.spread.push_back(moments.count > 1 ? std::sqrt(moments.squares / (moments.count - 1))
                                                  : analysis::undefined);
        series.runs.push_back(moments.count);
    }
    return series;
}

} // namespace eigenscope::results
