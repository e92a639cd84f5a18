#pragma once

#include "widgets/pages/view_state.hpp"

#include <QAbstractListModel>

namespace eigenscope::widgets {

/// The runs of the current study. A tick shows a run in the views.
class RunListModel : public QAbstractListModel {
public:
    struct Entry {
        std::string id;
        std::string condition;
        QString title;
        QString detail;
        /// The steps and time left, as in "12/80, 45 s left", or a finished run's score.
        QString progress;
        store::Status status;
        /// A short name of the run's problem, such as "failed" or "penalty idle", which is shown instead of its status.
        QString fault;
        store::RunNote note;
        double fraction = 0;
        int colour = 0;
        bool shown = false;

        bool operator==(const Entry&) const = default;
    };

    RunListModel(ViewState& state, QObject* parent);

    const std::vector<Entry>& entries() const { return entries_; }
    /// Keeps the runs whose line or note contains every one of these words. A word may also be the start of an id, and
    /// #tag matches a whole tag.
    void set_filter(const QString& words);
    void set_shown(const std::vector<std::string>& ids, bool shown);

    int rowCount(const QModelIndex& parent) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

private:
    std::vector<Entry> current_entries() const;
    void refresh();

    ViewState& state_;
    QStringList filter_;
    std::vector<Entry> entries_;
};

} // namespace eigenscope::widgets
