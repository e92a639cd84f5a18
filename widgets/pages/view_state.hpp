#pragma once

#include "core/results/figures/figure_spec.hpp"
#include "core/results/findings/finding.hpp"
#include "core/spec/splits.hpp"
#include "widgets/plot/figure.hpp"

#include <QObject>
#include <optional>

namespace eigenscope::widgets {

/// Examples of one split, picked out in every map and in the table.
struct Selection {
    std::string split;
    /// By example; empty for no selection.
    std::vector<bool> examples;
};

/// What every view of an open workspace shares: the runs shown, the step, the split and the selections. GUI thread.
class ViewState : public QObject {
    Q_OBJECT

public:
    /// `program` is the eigenscope command, beside which the engine lies.
    ViewState(const store::Workspace& workspace, std::shared_ptr<const results::Contents> contents,
              const std::filesystem::path& program);

    const results::Source& source() const { return source_; }
    const results::Contents& contents() const { return *source_.contents; }
    const store::Workspace& workspace() const { return source_.cache->workspace(); }
    const store::StudyRecord* study() const { return contents().find_study(source_.selection.study); }
    const std::vector<results::Group>& groups() const { return groups_; }
    /// The first run shown; null if there is none.
    const store::RunRecord* first_run() const;
    void set_contents(std::shared_ptr<const results::Contents> contents);
    void select_runs(results::RunSelection selection);
    /// Shows this study, now or as soon as it is planned.
    void await_study(const std::string& name);

    /// `last_step` follows training.
    int step() const { return view_.step; }
    const std::string& split() const { return view_.split; }
    const std::string& pooling() const { return view_.pooling; }
    void set_step(int step);
    void set_split(std::string split);
    void set_pooling(std::string pooling);
    /// As `set_pooling`, until the user has picked one. An empty one is what the heads read.
    void suggest_pooling(std::string pooling);
    /// Sets the runs, split, pooling and step, and asks for the page.
    void open(const results::View& view);
    /// With the window's step, split and pooling wherever the recipe leaves them open.
    results::PanelSpec resolved(results::PanelSpec spec) const;
    /// Changes whenever the files that the panel is drawn from do.
    std::uint64_t stamp_of(const results::PanelSpec& spec) const;

    /// Changes whenever the study's tables may.
    std::uint64_t results_stamp() const;

    const Selection& selection() const { return selection_; }
    void select(Selection selection);
    /// The runs that the list's buttons act on and the Run page describes.
    const std::vector<std::string>& chosen_runs() const { return chosen_runs_; }
    void choose_runs(std::vector<std::string> ids);

Q_SIGNALS:
    void changed();
    void selection_changed();
    /// A negative example for none.
    void example_hovered(const std::string& split, std::int64_t example);
    void chosen_runs_changed();
    void details_requested();
    void view_requested(const results::View& view);
    /// Asks the window to run the eigenscope command with these arguments.
    void launch_requested(const std::vector<std::string>& arguments);
    /// The last line that such a command wrote; empty once none is at work.
    void launch_activity_changed(const QString& line);
    void failed(const QString& message);
    void noted(const QString& message);

private:
    void settle();
    /// Returns whether that changed it.
    bool follow_suggested_pooling();

    results::Source source_;
    std::vector<results::Group> groups_;
    std::string awaited_study_;
    results::PanelSpec view_{.split = spec::eval_split, .pooling = "cls"};
    std::string suggested_pooling_;
    bool pooling_picked_ = false;
    Selection selection_;
    std::vector<std::string> chosen_runs_;
};

} // namespace eigenscope::widgets
