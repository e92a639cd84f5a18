#pragma once

#include "core/launch/preflight/study_check.hpp"

#include <QObject>
#include <QThreadPool>
#include <QTimer>

namespace eigenscope::form {

/// Runs StudyCheck off the GUI thread, once edits have paused. Only the newest request's answers are signalled.
class Checker : public QObject {
    Q_OBJECT

public:
    Checker();
    /// Cancels the check, and waits for its thread.
    ~Checker() override;

    /// Cancels any earlier check.
    void request(launch::CheckRequest request);
    void cancel();
    /// Clears the cache, so that the next check reads every model and file again.
    void forget();

Q_SIGNALS:
    /// `share` is from 0 to 1, or negative where it is not known.
    void advanced(const QString& activity, double share);
    void found(const eigenscope::launch::Findings& findings);
    void finished(const eigenscope::launch::Verdict& verdict);

private:
    void start();
    /// Called on the checking thread. `answer` runs on the GUI thread, unless the check has been cancelled by then.
    void reply(const std::stop_token& stop, std::function<void()> answer);

    launch::CheckRequest waiting_;
    std::stop_source stop_;
    QTimer pause_;
    std::shared_ptr<launch::StudyCheck> check_;
    /// The pool has one thread, so that checks never overlap.
    QThreadPool pool_;
};

} // namespace eigenscope::form
