#include "widgets/form/checker.hpp"

#include "widgets/form/qt_text.hpp"

#include <QElapsedTimer>

namespace eigenscope::form {
namespace {

constexpr int pause_after_edit_ms = 300;
constexpr int progress_interval_ms = 100;

} // namespace

Checker::Checker() : check_(std::make_shared<launch::StudyCheck>()) {
    pool_.setMaxThreadCount(1);
    pause_.setSingleShot(true);
    pause_.setInterval(pause_after_edit_ms);
    connect(&pause_, &QTimer::timeout, this, &Checker::start);
}

Checker::~Checker() {
    cancel();
    pool_.waitForDone();
}

void Checker::request(launch::CheckRequest request) {
    cancel();
    waiting_ = std::move(request);
    pause_.start();
}

void Checker::cancel() {
    pause_.stop();
    stop_.request_stop();
}

void Checker::forget() {
    check_ = std::make_shared<launch::StudyCheck>();
}

void Checker::reply(const std::stop_token& stop, std::function<void()> answer) {
    QMetaObject::invokeMethod(
        this,
        [stop, answer = std::move(answer)] {
            if (!stop.stop_requested()) {
                answer();
            }
        },
        Qt::QueuedConnection);
}

void Checker::start() {
    stop_ = std::stop_source();
    pool_.start([this, check = check_, request = waiting_, stop = stop_.get_token()] {
        QElapsedTimer since_report;
        since_report.start();
        const auto report = [&](std::string_view activity, std::uint64_t done, std::uint64_t total) {
            if (done == 0 || since_report.hasExpired(progress_interval_ms)) {
                since_report.restart();
                const double share = total == 0 ? -1 : static_cast<double>(done) / static_cast<double>(total);
                reply(stop, [this, text = qt(activity), share] { Q_EMIT advanced(text, share); });
            }
        };
        const auto publish = [&](const launch::Findings& findings) {
            reply(stop, [this, findings] { Q_EMIT found(findings); });
        };
        try {
            throw_if_cancelled(stop);
            const auto verdict = check->run(request, publish, {.on_advance = report, .stop = stop});
            reply(stop, [this, verdict] { Q_EMIT finished(verdict); });
        } catch (const Cancelled&) {
            return;
        }
    });
}

} // namespace eigenscope::form
