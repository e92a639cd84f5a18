#include "widgets/window/timeline.hpp"

#include "widgets/pages/options.hpp"
#include "widgets/plot/look.hpp"
#include "widgets/plot/theme.hpp"

#include <QBoxLayout>
#include <QSlider>
#include <set>

namespace eigenscope::widgets {

Timeline::Timeline(ViewState& state)
    : state_(state), play_(make_tool("play_steps", "play", "Play through the snapshots", [this] { toggle_play(); })),
      slider_(new QSlider(Qt::Horizontal)),
      split_(new Chooser("split", {}, [&state](const std::string& key) { state.set_split(key); })),
      pooling_(
          new Chooser("pooling", pooling_options(), [&state](const std::string& key) { state.set_pooling(key); })) {
    slider_->setObjectName("step");
    slider_->setAccessibleName("Step");
    slider_->setPageStep(1);
    step_->setMinimumWidth(fontMetrics().horizontalAdvance("Latest, step 00000"));
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(play_);
    layout->addWidget(slider_, 1);
    layout->addWidget(step_);
    layout->addWidget(make_label("Split", "muted"));
    layout->addWidget(split_);
    layout->addWidget(make_label("Pooling", "muted"));
    layout->addWidget(pooling_);
    connect(slider_, &QSlider::valueChanged, this, [this](int index) {
        state_.set_step(index == slider_->maximum() ? results::last_step : steps_.at(index));
    });
    connect(&playing_, &QTimer::timeout, this, [this] {
        step_by(1);
        set_playing(slider_->value() < slider_->maximum());
    });
    connect(&state, &ViewState::changed, this, [this] { refresh(); });
    refresh();
}

void Timeline::step_by(int snapshots) {
    slider_->setValue(slider_->value() + snapshots);
}

void Timeline::toggle_play() {
    if (!playing_.isActive() && slider_->value() == slider_->maximum()) {
        slider_->setValue(0);
    }
    set_playing(!playing_.isActive());
}

void Timeline::set_playing(bool playing) {
    playing ? playing_.start(std::chrono::milliseconds(800)) : playing_.stop();
    play_->setIcon(icon(playing ? "pause" : "play"));
}

void Timeline::refresh() {
    std::set<int> steps;
    for (const results::Group& group : state_.groups()) {
        for (const std::string& id : group.runs) {
            steps.insert(state_.contents().run(id).snapshots.begin(), state_.contents().run(id).snapshots.end());
        }
    }
    steps_.assign(steps.begin(), steps.end());
    const bool latest = state_.step() == results::last_step;
    const QSignalBlocker quiet(slider_);
    slider_->setMaximum(std::max<int>(0, std::ssize(steps_) - 1));
    slider_->setValue(latest ? slider_->maximum()
                             : std::ranges::upper_bound(steps_, state_.step()) - steps_.begin() - 1);
    slider_->setEnabled(steps_.size() > 1);
    play_->setEnabled(steps_.size() > 1);
    if (steps_.empty()) {
        step_->setText("No snapshot yet");
    } else if (const store::RunRecord* run = state_.first_run(); steps_.back() == 1 && run->is_lone_checkpoint()) {
        step_->setText(state_.step() == 0 ? "Before" : "After");
    } else {
        step_->setText(
            qt(latest ? fmt::format("Latest, step {}", steps_.back()) : fmt::format("Step {}", state_.step())));
    }
    split_->set_options(split_options(state_));
    split_->set_key(state_.split());
    pooling_->set_key(state_.pooling());
}

} // namespace eigenscope::widgets
