#pragma once

#include "core/base/progress.hpp"

#include <QString>
#include <functional>
#include <memory>
#include <stop_token>

namespace eigenscope::widgets {

/// Runs one task at a time off the GUI thread, and delivers its result on the GUI thread. Starting another task, or
/// destroying this object, cancels the task and drops whatever it still sends. A task must own everything that it uses.
class BackgroundWork {
public:
    /// Runs a function on the GUI thread, unless the work has been cancelled by then.
    using Post = std::function<void(std::function<void()>)>;

    /// `on_error` gets the message of whatever the work throws.
    explicit BackgroundWork(std::function<void(const QString&)> on_error) : on_error_(std::move(on_error)) {}
    ~BackgroundWork() { cancel(); }
    BackgroundWork(const BackgroundWork&) = delete;
    BackgroundWork& operator=(const BackgroundWork&) = delete;

    /// `compute(progress, post)` runs on a worker, then `use(result)` on the GUI thread.
    template <typename Compute, typename Use>
    void start(Compute compute, Use use) {
        run([compute = std::move(compute), use = std::move(use)](const Progress& progress, const Post& post) {
            using Result = decltype(compute(progress, post));
            return [use, result = std::make_shared<Result>(compute(progress, post))] { use(std::move(*result)); };
        });
    }

    bool busy() const { return busy_; }
    void cancel();

private:
    void run(std::function<std::function<void()>(const Progress&, const Post&)> work);

    std::function<void(const QString&)> on_error_;
    std::stop_source stop_;
    bool busy_ = false;
};

} // namespace eigenscope::widgets
