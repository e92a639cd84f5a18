#pragma once

#include "core/store/mirror.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/background_work.hpp"
#include "widgets/window/launch.hpp"

#include <QTimer>
#include <list>

namespace eigenscope::widgets {

/// The window's dealings with the workspace: it watches the files, starts the program, and halts, renames and deletes
/// runs, all off the GUI thread. It owns no run.
class RunControl : public QObject {
    Q_OBJECT

public:
    /// `program` is the eigenscope command.
    RunControl(ViewState& state, std::filesystem::path program);

    /// Runs the command with these arguments, and reports if it fails.
    void launch(std::vector<std::string> arguments);
    void halt(std::vector<std::string> ids, store::Status target);
    void resume(const std::vector<std::string>& ids);
    void rename(std::string id, std::string name);
    void annotate(std::map<std::string, store::RunNote> notes);
    void remove(std::vector<std::string> ids);
    /// Into a copy, from its source.
    void fetch_weights(std::vector<std::string> ids);
    /// Updates the copy of a host's runs now. That also happens by itself.
    void catch_up();

    /// Whether a command that this window started is still at work.
    bool has_launches() const { return !logs_.empty(); }
    /// Set if the workspace is a copy.
    const std::optional<store::Mirror>& mirror() const { return mirror_; }
    /// Whether it is a copy that takes no orders, as one of `eigenscope mirror`.
    bool is_read_only() const { return mirror_ && mirror_->host.empty(); }
    bool is_stale() const { return is_stale_; }

Q_SIGNALS:
    /// The last line that such a command wrote; empty once none is left.
    void activity_changed(const QString& line);
    /// After each look at a workspace that is or was a copy.
    void mirror_seen();
    /// It has become a copy or stale, or has ceased to be.
    void mirror_changed();

private:
    void poll();
    /// Has Slurm asked about jobs that ended without saying so in the workspace.
    void settle_work();
    void catch_up_if_due();
    void take_launches(const std::vector<LaunchState>& launches);
    /// A job of its own, so that one order never cancels another.
    BackgroundWork& new_order();

    ViewState& state_;
    std::filesystem::path program_;
    std::vector<std::filesystem::path> logs_;
    QString last_problem_;
    std::optional<store::Mirror> mirror_;
    bool is_stale_ = false;
    bool told_of_unused_card_ = false;
    /// By the wall clock, which unlike a timer goes on while a laptop sleeps.
    std::chrono::system_clock::time_point caught_up_at_;
    QTimer timer_;
    QTimer slurm_timer_;
    BackgroundWork watching_;
    BackgroundWork settling_;
    BackgroundWork catching_up_;
    std::list<BackgroundWork> orders_;
};

} // namespace eigenscope::widgets
