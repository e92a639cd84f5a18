#pragma once

#include <QFrame>

namespace eigenscope::widgets {

class RunControl;

/// Says that the workspace is a copy, and when it was last updated. It is hidden for any other workspace.
class MirrorBar : public QFrame {
public:
    explicit MirrorBar(RunControl& control);
};

} // namespace eigenscope::widgets
