#include "widgets/form/task_card.hpp"

#include "core/base/strings.hpp"
#include "core/data/catalogue.hpp"
#include "core/spec/training.hpp"
#include "core/study/tasks/task_data.hpp"
#include "widgets/form/data_view.hpp"
#include "widgets/form/parameter_fields.hpp"
#include "widgets/form/split_list.hpp"

#include <algorithm>

namespace eigenscope::form {
namespace {

std::string grid_remark(std::size_t size) {
    return size > 1 ? fmt::format("A grid of {} values", size) : std::string();
}

} // namespace

std::vector<std::string> catalogue_names() {
    std::vector<std::string> names;
    for (const auto& task : data::catalogue()) {
        names.push_back(task.name);
    }
    return names;
}

TaskCard::TaskCard(Draft& draft, study::TaskEntry entry)
    : Card(draft, "task"), entry_(std::move(entry)),
      view_(new DataView([this](const std::vector<std::string>& text, const std::string& label) {
          text_->set_text(text_of(text));
          label_->set_text(label);
      })),
      splits_(new SplitList(draft, entry_.splits)) {
    auto* source = new FieldGrid(draft);
    add_source_fields(*source);
    auto* further = new FieldGrid(draft);
    add_row_fields(*further);
    add_label_fields(*further);
    add_column_fields(*further);
    auto* overrides = new FieldGrid(draft);
    add_grid_fields(*overrides, spec::training_parameters, entry_.training, {.placeholder = "as in the study"});

    const auto add_part = [&](const QString& name, const QString& title, QWidget* content) {
        auto* part = new Disclosure(draft, name, title);
        part->add(content);
        body().add(part);
    };
    body().add(source);
    body().add(view_);
    add_part("more_rows", "More: rows, noise, labels and columns", further);
    add_part("more_splits", "More: other sets to evaluate on", splits_);
    add_part("more_task_training", "More: training for this task", overrides);
}

study::TaskEntry TaskCard::entry() const {
    auto whole = entry_;
    whole.splits = splits_->splits();
    return whole;
}

void TaskCard::add_source_fields(FieldGrid& fields) {
    auto* name =
        fields.add({"name", "Name", "A built-in task from the catalogue, or any name if you give your own files", "",
                    catalogue_names()},
                   entry_.name);
    train_size_ = fields.add(
        {"train_size", "Training rows",
         "The size of a stratified subset, which is the same for every method. 0 uses all rows. List several sizes to "
         "try each"},
        entry_.train_size);
    train_size_->set_check([this] { return grid_remark(entry_.train_size.size()); });
    kind_ = fields.add({"kind", "Kind", "Whether each row's label is a class, a number or a set of classes", "",
                        analysis::task_kind_names()},
                       entry_.kind);
    kind_->set_check([this] {
        study::kind_of(entry_);
        return std::string();
    });
    metric_ = fields.add({"metric", "Metric", "The score that tables show, and that is used to choose among settings",
                          "", study::metric_names()},
                         entry_.metric);
    metric_->set_check([this] {
        if (!entry_.metric.empty() && std::ranges::count(study::metric_names(), entry_.metric) == 0) {
            throw InputError("{}", unknown_name_message("metric", entry_.metric, study::metric_names()));
        }
        return std::string();
    });
    auto* share = fields.add({"eval_fraction", "Share to evaluate on",
                              "If there is no evaluation file, this share of the training file is split off for "
                              "evaluation",
                              "such as 0.2"},
                             entry_.eval_fraction);
    share->set_check([this] {
        if (entry_.eval_fraction && !entry_.eval.empty()) {
            throw InputError("the task has an evaluation file; clear one of the two");
        }
        if (entry_.eval_fraction && (*entry_.eval_fraction <= 0 || *entry_.eval_fraction >= 1)) {
            throw InputError("use a share between 0 and 1, such as 0.2");
        }
        return std::string();
    });
    const std::string formats =
        "CSV, TSV, JSON, JSON Lines, Parquet, Excel or a folder per class, also inside an archive";
    train_ = fields.add_path({.key = "train", .label = "Training file", .help = formats, .span = 2}, entry_.train,
                             PathKind::data_file);
    eval_ = fields.add_path({.key = "eval", .label = "Evaluation file", .help = formats, .span = 2}, entry_.eval,
                            PathKind::data_file);
    name->set_check([this] { return describe_source(); });
}

/// Updates the title and the placeholders to say where the rows come from.
std::string TaskCard::describe_source() {
    const auto* known = entry_.train.empty() && entry_.eval.empty() ? data::find_task(entry_.name) : nullptr;
    set_title(entry_.name);
    setToolTip(known != nullptr ? QString::fromStdString(known->title + ": " + known->credit) : QString());
    train_->set_placeholder(known != nullptr ? "from the catalogue" : "");
    eval_->set_placeholder(known != nullptr       ? "from the catalogue"
                           : entry_.eval_fraction ? "split off the training file"
                                                  : "");
    kind_->set_placeholder(study::kind_of({.name = entry_.name}).name);
    train_size_->set_placeholder(known != nullptr && known->train_size ? fmt::format("up to {}", *known->train_size)
                                                                       : "all");
    if (entry_.name.empty()) {
        throw InputError("a task needs a name");
    }
    return {};
}

void TaskCard::add_row_fields(FieldGrid& fields) {
    fields
        .add({"per_class", "Rows per class",
              "The number of training rows for each class, instead of a total. List several numbers to try each",
              "not set"},
             entry_.per_class)
        ->set_check([this] {
            if (!entry_.per_class.empty() && !entry_.train_size.empty()) {
                throw InputError("the number of training rows is set too; clear one of the two");
            }
            return grid_remark(entry_.per_class.size());
        });
    fields
        .add({"label_noise", "Label noise", "The share of training labels to flip. List several shares to try each",
              "0"},
             entry_.label_noise)
        ->set_check([this] {
            if (std::ranges::any_of(entry_.label_noise, [](double share) { return share < 0 || share >= 1; })) {
                throw InputError("use a share from 0 to under 1, such as 0.1 for 10%");
            }
            return grid_remark(entry_.label_noise.size());
        });
    fields.add({"data_seed", "Data seeds",
                "Each data seed draws a different training subset, held-out rows and label noise", "0"},
               entry_.data_seed);
    fields.add({"holdout_size", "Held-out rows",
                "The number of training rows that are set aside for choosing among settings", "from unused rows"},
               entry_.holdout_size);
    fields.add({"eval_size", "Evaluation rows", "The maximum number of rows to evaluate on", "not set"},
               entry_.eval_size);
    fields.add({"group_by", "Split by group",
                "Rows with the same value in this column are kept together whenever the data are split", "a column"},
               entry_.group_by);
    fields.add_flag({"drop_duplicates", "Drop duplicates",
                     "Keep only the first of identical texts, and never train on a text that is also evaluated on"},
                    entry_.drop_duplicates);
    fields.add_flag(
        {"fine_tune", "Fine-tune on it", "Untick this for a task that is used only for probing or evaluation"},
        entry_.fine_tune, true);
}

void TaskCard::add_label_fields(FieldGrid& fields) {
    positive_ = fields.add(
        {"positive", "Positive class", "The class whose F1 is reported", "not set", std::vector<std::string>()},
        entry_.positive);
    fields.add({"head_labels", "Labels of the checkpoint's head",
                "The task's label for each output of a fine-tuned checkpoint's head, in order", "matched by name",
                std::nullopt, 3},
               entry_.head_labels);
    fields.add({"label_map", "Label map",
                "Renames labels as the training and evaluation files are read. Write each pair as old = new",
                "mixed = negative", std::nullopt, 2},
               entry_.label_map);
    const auto threshold_text = [this] { return spec::value_text(entry_.failure_threshold.value_or(spec::Value())); };
    const auto set_threshold = [this](const std::string& text) {
        const auto number = parse_number(text);
        entry_.failure_threshold = text.empty() ? std::nullopt : std::optional(number ? spec::Value(*number) : text);
    };
    fields.add_bound({"failure_threshold", "Failure threshold",
                      "A run that scores at or below this has failed. Enter a fraction, or \"paper\" for the REPINA "
                      "paper's threshold",
                      "majority class", std::vector<std::string>{"paper"}},
                     {threshold_text, set_threshold});
    fields.add({"group", "Group of tasks", "Tables average the scores of tasks in the same group", "GLUE or not"},
               entry_.group);
}

void TaskCard::add_column_fields(FieldGrid& fields) {
    text_ = fields.add({"text", "Text columns",
                        "The column that holds the texts, or two columns for text pairs, by name or by position from "
                        "1. 2+3 joins two columns into one text"},
                       entry_.columns.text);
    label_ = fields.add({"label", "Label column", "The column that holds the labels, by name or by position from 1"},
                        entry_.columns.label);
    fields.add(
        {"label_columns", "Label columns", "For a multi-label task, one column of 1s and 0s for each label", "guessed"},
        entry_.columns.label_columns);
    fields.add({"breakdown", "Break scores down by",
                "Columns to break the scores down by. Their values will appear in the report", "no column"},
               entry_.breakdown);
    fields.add_reading_options(entry_.columns);
}

void TaskCard::show_findings(const launch::TaskFindings& findings) {
    view_->show_findings(findings);
    const auto preview = findings.preview.value_or(data::Preview());
    text_->set_placeholder(preview.text_columns.empty() ? "guessed" : text_of(preview.text_columns));
    label_->set_placeholder(preview.label_column.value_or("guessed"));
    metric_->set_placeholder(findings.metric);
    positive_->set_suggestions(findings.labels);
}

} // namespace eigenscope::form
