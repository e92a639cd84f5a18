#include "widgets/window/banner.hpp"

#include "widgets/plot/controls.hpp"

#include <QBoxLayout>

namespace eigenscope::widgets {

Banner::Banner() : text_(make_label({}, "error")) {
    setProperty("role", "banner");
    text_->setObjectName("banner_text");
    text_->setWordWrap(true);
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    text_->setMinimumWidth(100);
    auto* layout = new QHBoxLayout(this);
    layout->addWidget(text_, 1);
    layout->addWidget(make_tool("dismiss", "close", "Dismiss", [this] { hide(); }), 0, Qt::AlignTop);
    hide();
}

void Banner::show_error(const QString& message) {
    text_->setText(message);
    show();
}

} // namespace eigenscope::widgets
