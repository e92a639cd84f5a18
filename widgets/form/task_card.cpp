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
    auto* source = new FieldGrid(draft, study::KeyTable::task);
    add_source_fields(*source);
    auto* further = new FieldGrid(draft, study::KeyTable::task);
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
    auto* name = fields.add({"name", "Name", "", catalogue_names()}, entry_.name);
    train_size_ = fields.add({"train_size", "Training rows"}, entry_.train_size);
    train_size_->set_check([this] { return grid_remark(entry_.train_size.size()); });
    kind_ = fields.add({"kind", "Kind", "", analysis::trained_kind_names()}, entry_.kind);
    kind_->set_check([this] {
        study::kind_of(entry_);
        return std::string();
    });
    metric_ = fields.add({"metric", "Metric", "", study::metric_names()}, entry_.metric);
    metric_->set_check([this] {
        if (!entry_.metric.empty() && std::ranges::count(study::metric_names(), entry_.metric) == 0) {
            throw InputError("{}", unknown_name_message("metric", entry_.metric, study::metric_names()));
        }
        return std::string();
    });
    train_ = fields.add_path({.key = "train", .label = "Training file", .span = 2}, entry_.train, PathKind::data_file);
    eval_ = fields.add_path({.key = "eval", .label = "Evaluation file", .span = 2}, entry_.eval, PathKind::data_file);
    auto* share = fields.add({"eval_fraction", "Share to evaluate on", "such as 0.2"}, entry_.eval_fraction);
    share->set_check([this] {
        if (entry_.eval_fraction && !entry_.eval.empty()) {
            throw InputError("the task has an evaluation file; clear one of the two");
        }
        if (entry_.eval_fraction && (*entry_.eval_fraction <= 0 || *entry_.eval_fraction >= 1)) {
            throw InputError("use a share between 0 and 1, such as 0.2");
        }
        return std::string();
    });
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
    fields.add({"per_class", "Rows per class", "not set"}, entry_.per_class)->set_check([this] {
        if (!entry_.per_class.empty() && !entry_.train_size.empty()) {
            throw InputError("the number of training rows is set too; clear one of the two");
        }
        return grid_remark(entry_.per_class.size());
    });
    fields.add({"label_noise", "Label noise", "0"}, entry_.label_noise)->set_check([this] {
        if (std::ranges::any_of(entry_.label_noise, [](double share) { return share < 0 || share >= 1; })) {
            throw InputError("use a share from 0 to under 1, such as 0.1 for 10%");
        }
        return grid_remark(entry_.label_noise.size());
    });
    fields.add({"data_seed", "Data seeds", "0"}, entry_.data_seed);
    fields.add({"holdout_size", "Held-out rows", "from unused rows"}, entry_.holdout_size);
    fields.add({"eval_size", "Evaluation rows", "not set"}, entry_.eval_size);
    fields.add({"group_by", "Split by group", "a column"}, entry_.group_by);
    fields.add_flag({"drop_duplicates", "Drop duplicates"}, entry_.drop_duplicates);
    fields.add_flag({"fine_tune", "Fine-tune on it"}, entry_.fine_tune, true);
}

void TaskCard::add_label_fields(FieldGrid& fields) {
    positive_ = fields.add({"positive", "Positive class", "not set", std::vector<std::string>()}, entry_.positive);
    fields.add({"head_labels", "Labels of the checkpoint's head", "matched by name", std::nullopt, 3},
               entry_.head_labels);
    fields.add({"label_map", "Label map", "mixed = negative", std::nullopt, 2}, entry_.label_map);
    const auto threshold_text = [this] { return spec::value_text(entry_.failure_threshold.value_or(spec::Value())); };
    const auto set_threshold = [this](const std::string& text) {
        const auto number = parse_number(text);
        entry_.failure_threshold = text.empty() ? std::nullopt : std::optional(number ? spec::Value(*number) : text);
    };
    fields.add_bound({"failure_threshold", "Failure threshold", "majority class", std::vector<std::string>{"paper"}},
                     {threshold_text, set_threshold});
    fields.add({"group", "Group of tasks", "GLUE or not"}, entry_.group);
}

void TaskCard::add_column_fields(FieldGrid& fields) {
    text_ = fields.add({"text", "Text columns"}, entry_.columns.text);
    label_ = fields.add({"label", "Label column"}, entry_.columns.label);
    fields.add({"label_columns", "Label columns", "guessed"}, entry_.columns.label_columns);
    fields.add({"breakdown", "Break scores down by", "no column"}, entry_.breakdown);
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
