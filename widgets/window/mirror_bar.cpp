#include "widgets/window/mirror_bar.hpp"

#include "widgets/plot/controls.hpp"
#include "widgets/plot/look.hpp"
#include "widgets/window/run_control.hpp"

#include <QBoxLayout>

namespace eigenscope::widgets {

MirrorBar::MirrorBar(const RunControl& control) {
    setObjectName("mirror_bar");
    setProperty("role", "card");
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    auto* fresh = new ElidedLabel("title");
    auto* stale = new ElidedLabel("error");
    fresh->setObjectName("mirror_fresh");
    stale->setObjectName("mirror_stale");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(10, 4, 10, 4);
    layout->addWidget(fresh);
    layout->addWidget(stale);
    hide();
    connect(&control, &RunControl::mirror_seen, this, [this, &control, fresh, stale] {
        if (const auto& mirror = control.mirror()) {
            const bool is_stale = mirror->is_stale();
            fresh->setVisible(!is_stale);
            stale->setVisible(is_stale);
            (is_stale ? stale : fresh)->set_text(qt(mirror->text()));
        }
        setVisible(control.mirror().has_value());
    });
}

} // namespace eigenscope::widgets
