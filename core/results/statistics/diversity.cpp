#include "core/results/statistics/diversity.hpp"

#include "core/base/strings.hpp"

#include <cmath>
#include <utility>

namespace eigenscope::results {

analysis::QuantityInfo tabulated(const std::string& name) {
    analysis::QuantityInfo info = analysis::find_measure(name);
    info.unit = name.starts_with("top_share") ? "%" : info.unit;
    return info;
}

Statistic diversity_of(const RunTable& run_table, const std::string& name, Stage stage) {
    return shown_as(tabulated(name), run_table.measure(name, spec::eval_split, stage));
}

std::string diversity_caption(const RunTable& run_table) {
    std::set<std::size_t> sizes;
    bool capped = false;
    std::size_t left_out = 0;
    const auto mean_norm = run_table.measure("mean_norm", spec::eval_split, Stage::tuned).read;
    for (const auto condition : run_table.conditions()) {
        const auto rows = run_table.probe_rows(condition, spec::eval_split);
        sizes.insert(rows);
        for (const auto& member : run_table.runs(condition)) {
            capped = capped || std::cmp_less(rows, member.run().configuration.model.hidden_size);
            left_out += member.run().diversity.contains(spec::eval_split) && std::isnan(mean_norm(member)) ? 1 : 0;
        }
    }
    return fmt::format(
        "Diversity is measured from the {} vectors on n = {} {}{}. Only centred RankMe subtracts their mean. GM-k and "
        "HM-k grow with n and with the vectors' length, so read them beside RankMe and the mean norm.{}",
        run_table.is_of_embeddings() ? "uncentred" : "top layer's uncentred " + run_table.pooling_words(),
        sizes.size() == 1 ? std::to_string(*sizes.begin()) : fmt::format("{} to {}", *sizes.begin(), *sizes.rbegin()),
        run_table.probed_rows_words(), capped ? ", fewer than the dimensions, which caps the rank" : "",
        left_out == 0 ? ""
                      : fmt::format(" The table leaves out {} measured on other probe rows, whose vectors were not "
                                    "kept.",
                                    counted(left_out, "run")));
}

} // namespace eigenscope::results
