#include "widgets/plot/background_work.hpp"

#include <QCoreApplication>
#include <QThreadPool>

namespace eigenscope::widgets {

void BackgroundWork::cancel() {
    stop_.request_stop();
    busy_ = false;
}

void BackgroundWork::run(std::function<std::function<void()>(const Progress&, const Post&)> work) {
    cancel();
    stop_ = {};
    busy_ = true;
    // More threads than cores, so that long maps never keep a short read waiting.
    QThreadPool::globalInstance()->setMaxThreadCount(32);
    QThreadPool::globalInstance()->start([this, work = std::move(work), stop = stop_.get_token()] {
        // This object is destroyed on the GUI thread, where the token is checked, so `this` is alive if the check
        // passes.
        const Post post = [stop](std::function<void()> action) {
            QMetaObject::invokeMethod(
                QCoreApplication::instance(),
                [stop, action = std::move(action)] {
                    if (!stop.stop_requested()) {
                        action();
                    }
                },
                Qt::QueuedConnection);
        };
        std::function<void()> finish;
        try {
            finish = work({.stop = stop}, post);
        } catch (const std::exception& error) {
            finish = [this, message = QString::fromUtf8(error.what())] { on_error_(message); };
        }
        post([this, finish = std::move(finish)] {
            busy_ = false;
            finish();
        });
    });
}

} // namespace eigenscope::widgets
