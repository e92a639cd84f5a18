#pragma once

#include "core/launch/inference/inference.hpp"
#include "core/results/findings/finding.hpp"
#include "core/results/recipes/figure_spec.hpp"
#include "core/spec/splits.hpp"
#include "widgets/plot/figure.hpp"

#include <QObject>
#include <optional>

namespace eigenscope::widgets {

/// The examples of one split that are highlighted in every map and listed in the table.
struct Selection {
    std::string split;
    /// One flag per example, or empty if nothing is selected.
    std::vector<bool> examples;
};

/// The state that all views of an open workspace share: the runs shown, the step, the split and the selections. Use it
/// only on the GUI thread.
class ViewState : public QObject {
    Q_OBJECT

public:
    /// `program` is the path of the eigenscope command. The engine is in the same folder.
    ViewState(const store::Workspace& workspace, std::shared_ptr<const results::Contents> contents,
              const std::filesystem::path& program);

    const results::Source& source() const { return source_; }
    const results::Contents& contents() const { return *source_.contents; }
    const store::Workspace& workspace() const { return source_.cache->workspace(); }
    /// Runs the engine for whatever the workspace does not hold. Work on another thread keeps a copy of the pointer.
    const std::shared_ptr<launch::Inference>& inference() const { return inference_; }
    const store::StudyRecord* study() const { return contents().find_study(source_.selection.study); }
    const std::vector<results::Group>& groups() const { return groups_; }
    /// The first run that is shown, or null if there is none.
    const store::RunRecord* first_run() const;
    void set_contents(std::shared_ptr<const results::Contents> contents);
    void select_runs(results::RunSelection selection);
    /// Shows this study, now or as soon as it is planned.
    void await_study(const std::string& name);

    /// A step of `last_step` means that the views follow training.
    int step() const { return view_.step; }
    const std::string& split() const { return view_.split; }
    const std::string& pooling() const { return view_.pooling; }
    void set_step(int step);
    void set_split(std::string split);
    void set_pooling(std::string pooling);
    /// Sets the pooling, unless the user has picked one. An empty string means the pooling that the runs' heads read.
    void suggest_pooling(std::string pooling);
    /// Sets the view's runs, split, pooling and step, and asks the window to show its page.
    void open(const results::View& view);
    /// Fills in the window's step, split and pooling wherever `spec` leaves them unset.
    results::PanelSpec resolved(results::PanelSpec spec) const;
    /// A hash that changes whenever the files that the panel is drawn from change.
    std::uint64_t stamp_of(const results::PanelSpec& spec) const;

    /// A hash that changes whenever the study's tables may have changed.
    std::uint64_t results_stamp() const;

    const Selection& selection() const { return selection_; }
    void select(Selection selection);
    /// Selects the examples at these positions among the split's `rows`.
    void select(const std::string& split, const std::vector<std::int64_t>& examples, std::size_t rows);
    /// The examples that the search has found, which the maps mark. They are empty while nothing is searched for.
    const Selection& hits() const { return hits_; }
    void set_hits(Selection hits);
    /// See `results::rename_region`.
    void rename_region(const std::string& words, const std::string& name);
    /// The runs that the list's buttons act on and the Details page describes.
    const std::vector<std::string>& chosen_runs() const { return chosen_runs_; }
    void choose_runs(std::vector<std::string> ids);

Q_SIGNALS:
    void changed();
    void selection_changed();
    void hits_changed();
    /// `example` is negative when the pointer is over no example.
    void example_hovered(const std::string& split, std::int64_t example);
    void chosen_runs_changed();
    void details_requested();
    void view_requested(const results::View& view);
    /// Asks the window to run the eigenscope command with these arguments.
    void launch_requested(const std::vector<std::string>& arguments);
    /// `line` is the last line of a launched command's output, or empty once no command is running.
    void launch_activity_changed(const QString& line);
    void failed(const QString& message);
    void noted(const QString& message);

private:
    void settle();
    /// Returns whether the pooling changed.
    bool follow_suggested_pooling();

    results::Source source_;
    std::shared_ptr<launch::Inference> inference_;
    std::vector<results::Group> groups_;
    std::string awaited_study_;
    results::PanelSpec view_{.split = spec::eval_split, .pooling = "cls"};
    std::string suggested_pooling_;
    bool pooling_picked_ = false;
    Selection selection_;
    Selection hits_;
    std::uint64_t renamed_regions_ = 0;
    std::vector<std::string> chosen_runs_;
};

} // namespace eigenscope::widgets
