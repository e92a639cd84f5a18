#pragma once

#include "core/store/mirror.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/background_work.hpp"
#include "widgets/window/launch.hpp"

#include <QTimer>
#include <list>

namespace eigenscope::widgets {

/// Acts on the workspace for the window: it watches the files, starts the program, and halts, renames and deletes runs,
/// all off the GUI thread. The runs do not depend on it.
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
    /// Fetches the runs' weights into a copy of a workspace, from its source.
    void fetch_weights(std::vector<std::string> ids);
    /// Updates the copy of a remote workspace now. It is also updated periodically.
    void catch_up();

    /// Whether a command that this window started is still at work.
    bool has_launches() const { return !logs_.empty(); }
    /// Set if the workspace is a copy.
    const std::optional<store::Mirror>& mirror() const { return mirror_; }
    /// Whether the workspace is a copy whose runs cannot be controlled, such as one made by `eigenscope mirror`.
    bool is_read_only() const { return mirror_ && mirror_->host.empty(); }
    bool is_stale() const { return is_stale_; }

Q_SIGNALS:
    /// `line` is the last line of a launched command's output, or empty once no command is running.
    void activity_changed(const QString& line);
    /// Emitted after each poll of a workspace that is or was a copy.
    void mirror_seen();
    /// Emitted when the workspace starts or stops being a copy, or being out of date.
    void mirror_changed();

private:
    void poll();
    /// Asks Slurm about jobs that ended without recording it in the workspace.
    void settle_jobs();
    void catch_up_if_due();
    void take_launches(const std::vector<LaunchState>& launches);
    /// Each user action gets its own BackgroundWork, so that one action never cancels another.
    BackgroundWork& new_action_work();

    ViewState& state_;
    std::filesystem::path program_;
    std::vector<std::filesystem::path> logs_;
    QString last_problem_;
    std::optional<store::Mirror> mirror_;
    bool is_stale_ = false;
    bool told_of_unused_card_ = false;
    /// The time of the last update. It uses the wall clock, which unlike a timer keeps going while a laptop sleeps.
    std::chrono::system_clock::time_point caught_up_at_;
    QTimer timer_;
    QTimer slurm_timer_;
    BackgroundWork watching_;
    BackgroundWork settling_;
    BackgroundWork catching_up_;
    std::list<BackgroundWork> action_work_;
};

} // namespace eigenscope::widgets
