#pragma once

#include "core/results/figures/robustness_maps.hpp"
#include "widgets/pages/panel_page.hpp"

namespace eigenscope::widgets {

/// The maps of the finished runs on the evaluation set and on each challenge set.
class ChallengePane : public PanelPage {
public:
    explicit ChallengePane(ViewState& state);

private:
    void follow_runs();

    results::ChallengeOptions options_;
    std::vector<results::PanelSpec> shown_;
};

} // namespace eigenscope::widgets
