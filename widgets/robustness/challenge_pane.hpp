#pragma once

#include "widgets/pages/panel_page.hpp"
#include "widgets/robustness/robustness_maps.hpp"

namespace eigenscope::widgets {

/// The maps of the finished runs on the evaluation set and on each challenge set.
class ChallengePane : public PanelPage {
public:
    explicit ChallengePane(ViewState& state);

private:
    void follow_runs();

    ChallengeOptions options_;
    std::vector<PanelRecipe> shown_;
};

} // namespace eigenscope::widgets
