#include "core/results/findings/summary.hpp"

#include "core/results/findings/rules.hpp"
#include "core/results/tables/change_tables.hpp"
#include "core/results/tables/trade_off_tables.hpp"
#include "core/results/wording/lists.hpp"

#include <algorithm>

namespace eigenscope::results {

std::vector<Summary> summaries_of(const Source& source, const Progress& progress) {
    const RunTable table(source, progress.stop);
    std::vector<Summary> summaries;
    for (const std::size_t condition : table.conditions()) {
        const TradeOff trade = trade_off_in(table, condition);
        if (auto advice = advice_on(table, condition, trade)) {
            const bool is_overview = gets_overview(table, condition, trade);
            // The plot of a single model's score says little until its path back is on it.
            const bool has_trade_off =
                !is_overview || (trade.has_kept_shares() && !traced_mixes(table.runs(condition)).empty());
            Summary& summary = summaries.emplace_back(
                Summary{condition_key(table.study().conditions[condition]), std::move(*advice),
                        has_trade_off ? trade_off_figure(table, condition, trade) : cka_figure(table, condition),
                        (is_overview ? compared_models : standings_table)(table, condition, trade)});
            summary.figure.caption = summary.figure.panel.note + '.' + summary.figure.caption;
        }
    }
    return summaries;
}

std::string advice_overview(const std::vector<Summary>& summaries) {
    std::vector<std::pair<std::string, int>> counts;
    for (const Summary& summary : summaries) {
        const std::string name = summary.advice.series.empty() ? "no method" : summary.advice.series;
        const auto known = std::ranges::find(counts, name, &std::pair<std::string, int>::first);
        ++(known == counts.end() ? counts.emplace_back(name, 0) : *known).second;
    }
    if (summaries.size() < 2) {
        return {};
    }
    if (counts.size() == 1) {
        return fmt::format("In each of the study's {} comparisons, {} is advised.", summaries.size(),
                           counts.front().first);
    }
    std::ranges::stable_sort(counts, std::greater(), &std::pair<std::string, int>::second);
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [name, count] : counts) {
        parts.push_back(fmt::format("{} {}in {}", name, parts.empty() ? "is advised " : "", count));
    }
    return fmt::format("Of the study's {} comparisons, {}.", summaries.size(), listed(parts, "and"));
}

} // namespace eigenscope::results
