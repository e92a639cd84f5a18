#pragma once

#include "core/analysis/tasks/task_kind.hpp"
#include "core/data/catalogue.hpp"
#include "core/data/retrieval/retrieval_set.hpp"
#include "core/data/splits.hpp"
#include "core/spec/splits.hpp"
#include "core/store/rows.hpp"
#include "core/study/file/study_file.hpp"

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace eigenscope::study {

/// The metrics that a task may name.
const std::vector<std::string>& metric_names();

/// Returns the kind that the task states, or else the catalogue's. Throws InputError if there is no such kind.
const analysis::TaskKind& kind_of(const TaskEntry& task);

/// A file's examples with their labels.
struct LabelledData {
    data::Dataset dataset;
    /// The names are in the order of `data::ordered_labels`.
    std::vector<std::string> label_names;
    /// For each example, an index into `label_names` or, in a task without classes, its stratum for drawing subsets.
    std::vector<int> labels;
    /// The other spellings of those names, from the catalogue.
    std::map<std::string, std::string> aliases;
    /// The keys of the task's label_map that the file had.
    std::set<std::string> renamed;
    /// The columns that the study, or the catalogue, breaks scores down by.
    std::vector<std::string> breakdown;
    /// For the queries of a search that is fine-tuned on, in the order of the examples.
    std::shared_ptr<const data::RetrievalSet> search;

    /// The index of a label that the user named under `key`. Throws InputError if there is no such label.
    int label_index(const std::string& name, std::string_view key) const;
};

/// The data of one [task.splits] table.
struct NamedSplit {
    std::shared_ptr<const LabelledData> data;
    std::optional<std::size_t> size;
    /// For each of the task's labels, the split's label that it stands for, or −1 for none.
    std::vector<int> task_labels;
    bool sums_outputs = false;
};

/// A task's files, read and checked against each other.
struct TaskData {
    TaskEntry entry;
    const analysis::TaskKind* kind = nullptr;
    /// Null for a task that only has rows to evaluate on.
    std::shared_ptr<const LabelledData> train;
    /// With eval_fraction, this is the same object as `train`. Its label names are the task's.
    std::shared_ptr<const LabelledData> eval;
    /// A retrieval task that is not fine-tuned on has this, and neither `train` nor `eval`.
    std::shared_ptr<const data::RetrievalSet> retrieval;
    std::map<std::string, NamedSplit> splits;
    std::string metric;
    /// Index of the class whose F1 is reported, or −1.
    int positive = -1;
    /// The catalogue's limit on training rows, which applies if the study states no size.
    std::optional<std::size_t> train_cap;
    std::optional<std::size_t> eval_size;

    const std::vector<std::string>& label_names() const { return eval->label_names; }
    /// The file that the rows of that split, or of "train", are drawn from.
    const LabelledData& rows_of(const spec::SplitName& split) const;
};

/// Throws InputError, with the nearest names and `remedy`, if the catalogue has no such task.
const data::CatalogueTask& catalogue_task(const std::string& name, std::string_view remedy);

/// Reads every task of the study, fetching from the catalogue where it gives no files. Readers' notes go to `progress`.
std::vector<TaskData> read_tasks(const StudyFile& study, const Progress& progress);

} // namespace eigenscope::study
