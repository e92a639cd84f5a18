#pragma once

#include "core/results/examples/examples.hpp"
#include "widgets/plot/controls.hpp"

#include <QAbstractTableModel>

namespace eigenscope::widgets {

/// Which examples a table lists, and in what order.
struct ExampleQuery {
    /// Text to find in the texts, the label and the other columns, ignoring case.
    QString search;
    /// One flag per example. An empty vector selects all examples.
    std::vector<bool> selected;
    /// The key of one of `example_filters`.
    std::string filter;
    int sort_column = 0;
    bool descending = false;
};

/// The filters that apply to these examples. The first has an empty key and keeps every example.
std::vector<Option> example_filters(const results::Examples& examples);

/// The indices of the matching examples, in sorted order. It may be slow, so call it on a worker thread.
std::vector<std::int64_t> matching_examples(const results::Examples& examples, const ExampleQuery& query);

/// The columns are the row, the label, each pane's prediction and confidence, the number of correct seeds, the
/// neighbours lost, and the text.
class ExampleModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void set(std::shared_ptr<const results::Examples> examples, std::vector<std::int64_t> listed);
    const std::shared_ptr<const results::Examples>& examples() const { return examples_; }
    const std::vector<std::int64_t>& listed() const { return listed_; }

    /// Returns null unless the column has a run's predictions.
    const results::RunPredictions* verdicts_at(int column) const;

    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& parent) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::shared_ptr<const results::Examples> examples_ = std::make_shared<results::Examples>();
    std::vector<std::int64_t> listed_;
};

} // namespace eigenscope::widgets
