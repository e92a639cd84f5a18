#include "widgets/window/mirror_bar.hpp"

#include "widgets/plot/controls.hpp"
#include "widgets/plot/look.hpp"
#include "widgets/window/run_control.hpp"

#include <QBoxLayout>

namespace eigenscope::widgets {

MirrorBar::MirrorBar(RunControl& control) {
    setObjectName("mirror_bar");
    setProperty("role", "card");
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    auto* fresh = new ElidedLabel("title");
    auto* stale = new ElidedLabel("error");
    fresh->setObjectName("mirror_fresh");
    stale->setObjectName("mirror_stale");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(10, 4, 10, 4);
    auto* update = make_text_tool("update_copy", "reset", "Update now", [&control] { control.catch_up(); });
    layout->addWidget(fresh, 1);
    layout->addWidget(stale, 1);
    layout->addWidget(update);
    hide();
    connect(&control, &RunControl::mirror_seen, this, [this, &control, fresh, stale, update] {
        if (const auto& mirror = control.mirror()) {
            const bool is_stale = mirror->is_stale();
            fresh->setVisible(!is_stale);
            stale->setVisible(is_stale);
            (is_stale ? stale : fresh)->set_text(qt(mirror->text()));
            update->setVisible(!control.is_read_only());
        }
        setVisible(control.mirror().has_value());
    });
}

} // namespace eigenscope::widgets
