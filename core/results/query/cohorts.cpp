#include "core/analysis/stats/statistics.hpp"
#include "core/results/query/query.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

// Splits groups of runs into cohorts whose values may be averaged.
namespace eigenscope::results {
namespace {

/// Whether two runs' values may be averaged. A run that is still training has a prefix of the other's values, which is
/// accepted. A damaged run's prefix is not.
bool comparable(const Values& first, bool first_damaged, const Values& second, bool second_damaged) {
    if (first.at_best_step && second.at_best_step) {
        return std::ranges::equal(first, second, {}, &Value::n, &Value::n);
    }
    const auto [first_end, second_end] = std::ranges::mismatch(
        first, second, [](const Value& one, const Value& other) { return one.x == other.x && one.n == other.n; });
    const bool first_over = first_end == first.end();
    const bool second_over = second_end == second.end();
    return first.step == second.step &&
           ((first_over && (second_over || !first_damaged)) || (second_over && !second_damaged));
}

class CohortMaker {
public:
    CohortMaker(const Source& source, const Query& query, const Progress& progress)
        : source_(source), query_(query), progress_(progress) {}

    void add(const Group& group) {
        std::vector<Cohort> cohorts = cohorts_of(group);
        std::vector<std::string> marks(cohorts.size());
        std::ranges::transform(cohorts, marks.begin(),
                               [&](const Cohort& own) { return mark_of(own, cohorts.size() > 1); });
        for (std::size_t index = 0; index < cohorts.size(); ++index) {
            Cohort& cohort = cohorts_.emplace_back(std::move(cohorts[index]));
            cohort.key.label += marks[index];
            if (std::ranges::count(marks, marks[index]) > 1) {
                cohort.key.label += seeds_of(cohort);
                reasons_.insert("recorded at other steps or on other rows");
            }
            cohort.key.variant = variants_[cohort.key.colour]++;
        }
    }

    QueryResult finish() {
        return {std::move(cohorts_),
                reasons_.empty() ? "" : fmt::format("runs shown separately: {}", fmt::join(reasons_, "; "))};
    }

private:
    bool is_damaged(const std::string& id) const { return !source_.contents->run(id).damage.empty(); }

    std::vector<Cohort> cohorts_of(const Group& group) const {
        std::vector<Values> all(group.runs.size());
        std::ranges::transform(group.runs, all.begin(), [&](const std::string& id) {
            return values_of(*source_.cache, source_.member(id), query_, progress_);
        });
        const auto reach = [](const Values& own) {
            return own.at_best_step ? std::numeric_limits<int>::max() : own.step;
        };
        const int latest = all.empty() ? -1 : reach(*std::ranges::max_element(all, {}, reach));
        std::vector<Cohort> cohorts;
        for (std::size_t run = 0; run < all.size(); ++run) {
            const bool damaged = is_damaged(group.runs[run]);
            if (all[run].empty() || (reach(all[run]) < latest && !damaged)) {
                continue;
            }
            const auto fits = [&](const Cohort& cohort) {
                return std::ranges::equal(cohort.values, cohort.runs, [&](const Values& values, const std::string& id) {
                    return comparable(all[run], damaged, values, is_damaged(id));
                });
            };
            const auto found = std::ranges::find_if(cohorts, fits);
            Cohort& cohort = found != cohorts.end() ? *found : cohorts.emplace_back(group.key);
            cohort.runs.push_back(group.runs[run]);
            cohort.values.push_back(std::move(all[run]));
        }
        return cohorts;
    }

    std::string mark_of(const Cohort& cohort, bool has_siblings) {
        if (has_siblings && std::ranges::all_of(cohort.runs, [&](const auto& id) { return is_damaged(id); })) {
            reasons_.insert("files are damaged");
            return ", damaged";
        }
        if (const std::size_t rows = cohort.values.front().other_rows; rows > 0) {
            reasons_.insert("measured on different probe rows from the study's, and the vectors were not kept for "
                            "measuring again");
            return fmt::format(", n = {}", rows);
        }
        return {};
    }

    std::string seeds_of(const Cohort& cohort) const {
        std::vector<std::int64_t> seeds(cohort.runs.size());
        std::ranges::transform(cohort.runs, seeds.begin(), [&](const auto& id) { return source_.record(id).seed; });
        return fmt::format(", seed{} {}", seeds.size() > 1 ? "s" : "", fmt::join(seeds, ", "));
    }

    const Source& source_;
    const Query& query_;
    const Progress& progress_;
    std::vector<Cohort> cohorts_;
    std::set<std::string> reasons_;
    /// How many lines each colour has.
    std::map<int, int> variants_;
};

} // namespace

QueryResult ask(const Source& source, const std::vector<Group>& groups, const Query& query, const Progress& progress) {
    CohortMaker maker(source, query, progress);
    for (const Group& group : groups) {
        maker.add(group);
    }
    return maker.finish();
}

Series mean_series(const Cohort& cohort) {
    Series series{cohort.key};
    std::vector<double> numbers;
    const Values& longest = *std::ranges::max_element(cohort.values, {}, [](const Values& own) { return own.size(); });
    for (std::size_t index = 0; index < longest.size(); ++index) {
        numbers.clear();
        for (const Values& values : cohort.values) {
            if (index < values.size() && std::isfinite(values[index].number)) {
                numbers.push_back(values[index].number);
            }
        }
        series.x.push_back(longest[index].x);
        series.y.push_back(analysis::mean(numbers));
        series.spread.push_back(analysis::standard_deviation(numbers));
        series.runs.push_back(static_cast<int>(numbers.size()));
    }
    return series;
}

} // namespace eigenscope::results
