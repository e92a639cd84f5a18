#pragma once

#include "core/base/strings.hpp"
#include "core/store/run_outcome.hpp"

#include <array>

// The few measures that run.json and the events hold, so that tables need not open a snapshot.
namespace eigenscope::results {

inline constexpr std::array recorded_measures{"gm_5",  "gm_10",  "gm_20",        "hm_5",     "hm_10",
                                              "hm_20", "rankme", "top_share_10", "mean_norm"};

inline double recorded_measure(const store::Diversity& diversity, std::string_view name) {
    if (name.starts_with("gm_") || name.starts_with("hm_")) {
        const auto& by_k = name.starts_with("gm_") ? diversity.gm : diversity.hm;
        const auto found = by_k.find(static_cast<int>(parse_integer(name.substr(3)).value()));
        return found == by_k.end() ? store::undefined : found->second;
    }
    return name == "rankme" ? diversity.rankme : name == "mean_norm" ? diversity.mean_norm : diversity.top10_share;
}

} // namespace eigenscope::results
