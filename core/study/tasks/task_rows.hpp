#pragma once

#include "core/store/workspace.hpp"
#include "core/study/tasks/task_data.hpp"

#include <map>
#include <string>
#include <vector>

namespace eigenscope::study {

/// The rows that a plan will put into the workspace, by file name. Equal lists of rows share a file.
class RowFiles {
public:
    store::RowsRef add(std::vector<store::Row> rows);
    const std::vector<store::Row>& rows(const store::RowsRef& reference) const { return files_.at(reference.file); }
    const std::map<std::string, std::vector<store::Row>>& files() const { return files_; }
    /// Marks rows that hold nothing of the user's, which every user of a shared workspace must be able to read.
    void make_public(const store::RowsRef& reference) { public_.insert(reference.file); }
    bool is_public(const std::string& file) const { return public_.contains(file); }
    /// Writes those that the workspace lacks.
    void store_in(const store::Workspace& workspace) const;

private:
    std::map<std::string, std::vector<store::Row>> files_;
    std::set<std::string> public_;
};

/// The rows of one point of a task's grids. They depend on the task and its data seed, never on a model or a run.
struct Draw {
    /// "250 rows", "16 a class", or empty for all rows.
    std::string size;
    double label_noise = 0;
    std::int64_t data_seed = 0;
    store::RowsRef train;
    /// Their `output_labels` are for a head whose outputs are the task's labels, in order.
    std::map<std::string, store::Split> splits;
};

/// Returns one draw for each combination of the task's sizes, noise levels and data seeds.
std::vector<Draw> draw_rows(const TaskData& task, RowFiles& wanted, const Progress& progress);

/// Draws only the evaluation rows, under the task's first data seed.
store::Split draw_evaluation_rows(const TaskData& task, RowFiles& files);

/// Draws at most `train_size` clean training rows and the evaluation rows, under the task's first data seed.
store::TransferTask draw_probe_rows(const TaskData& task, std::size_t train_size, RowFiles& files);

} // namespace eigenscope::study
