#include "widgets/pages/challenge_pane.hpp"

#include "widgets/pages/options.hpp"

namespace eigenscope::widgets {

ChallengePane::ChallengePane(ViewState& state) : PanelPage(state, "challenge") {
    const auto add = [this](const QString& name, const std::vector<Option>& options, auto take) {
        add_control({}, new Chooser(name, options, [this, take](const std::string& key) {
                        take(key);
                        follow_runs();
                    }));
    };
    add("challenge_sets",
        {{"apart", "A map for each set", "Each map's title gives the run's accuracy on the whole set"},
         {"joint", "All sets in one map", "The colour is the label, and the shape is the set"}},
        [this](const std::string& key) { options_.joint = key == "joint"; });
    add("challenge_pooling", pooling_options(), [this](const std::string& key) { options_.pooling = key; });
    add("challenge_rows", {{"probe", "Probe rows"}, {"all", "All rows"}},
        [this](const std::string& key) { options_.all_rows = key == "all"; });
    connect(&state, &ViewState::changed, this, [this] { follow_runs(); });
    follow_runs();
}

void ChallengePane::follow_runs() {
    const results::FigureSpec layout =
        results::challenge_layout(state().contents(), state().source().selection, options_);
    if (layout.panels == shown_) {
        return;
    }
    shown_ = layout.panels;
    clear_cards();
    set_columns(layout.columns);
    for (const results::PanelSpec& spec : shown_) {
        add_card(spec);
    }
}

} // namespace eigenscope::widgets
