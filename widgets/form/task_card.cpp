#include "widgets/form/task_card.hpp"

#include "core/base/strings.hpp"
#include "core/data/catalogue.hpp"
#include "core/spec/training.hpp"
#include "core/study/tasks/task_data.hpp"
#include "widgets/form/data_view.hpp"
#include "widgets/form/note.hpp"
#include "widgets/form/parameter_fields.hpp"
#include "widgets/form/split_list.hpp"

#include <QToolButton>
#include <algorithm>

namespace eigenscope::form {
namespace {

std::string grid_remark(std::size_t size) {
    return size > 1 ? fmt::format("A grid of {} values", size) : std::string();
}

std::vector<std::string> kind_names(bool fine_tune) {
    std::vector<std::string> names;
    for (const analysis::TaskKind* kind : analysis::task_kinds()) {
        const bool has_head = !kind->has(spec::Capability::scored_from_vectors);
        if (fine_tune || !has_head || kind->has(spec::Capability::class_labels)) {
            names.push_back(kind->name);
        }
    }
    return names;
}

/// Says how an embedding model will be trained. It is empty for a task with a head.
std::string training_text(const launch::TaskFindings& findings) {
    const auto& kind = analysis::find_task_kind(findings.kind);
    if (!kind.has(spec::Capability::scored_from_vectors) || !findings.error.empty()) {
        return {};
    }
    return fmt::format(
        "Read as {}: the model is trained to embed texts, so that {}. It must beat the pre-trained model.", kind.name,
        kind.has(spec::Capability::documents) ? "each query is nearer to its answer than to the batch's other documents"
                                              : "each pair's cosine follows its score");
}

/// Says how a retention task will be scored. It is empty until its files have been read.
std::string recognition_text(const launch::TaskFindings& findings) {
    if (findings.kind.empty() || !findings.error.empty()) {
        return {};
    }
    using enum spec::Capability;
    const auto& kind = analysis::find_task_kind(findings.kind);
    const auto has_training_rows = [](const launch::OverviewLine& line) { return !line.train.empty(); };
    const char* how = kind.has(documents)             ? "each query is searched for among all the documents"
                      : kind.has(scored_from_vectors) ? "each pair's cosine is compared with its score"
                      : kind.has(class_labels) && std::ranges::any_of(findings.overview, has_training_rows)
                          ? "a linear probe is fitted on the frozen encoder"
                          : "it is not scored by itself, but another task may be evaluated on its rows";
    return fmt::format("Read as {}: {}.", kind.name, how);
}

} // namespace

std::vector<std::string> catalogue_names() {
    std::vector<std::string> names;
    for (const auto& task : data::catalogue()) {
        names.push_back(task.name);
    }
    return names;
}

TaskCard::TaskCard(Draft& draft, study::TaskEntry entry, const std::function<void(TaskCard*)>& move)
    : Card(draft, "task"), entry_(std::move(entry)), move_(new QToolButton), recognised_(new Note(this)),
      view_(new DataView([this](const std::vector<std::string>& text, const std::string& label) {
          text_->set_text(text_of(text));
          label_->set_text(label);
      })),
      splits_(new SplitList(draft, entry_.splits)) {
    move_->setObjectName("fine_tune");
    move_->setText(entry_.fine_tune ? "Use for retention" : "Fine-tune on it");
    move_->setToolTip("Moves the task to the other list");
    move_->setAutoRaise(true);
    body().add_to_header(move_);
    connect(move_, &QToolButton::clicked, this, [this, move] { move(this); });

    auto* source = new FieldGrid(draft, study::KeyTable::task);
    add_source_fields(*source);
    auto* further = new FieldGrid(draft, study::KeyTable::task);
    if (!entry_.fine_tune) {
        add_embedding_fields(*further);
        add_retention_fields(*further);
    }
    add_row_fields(*further);
    add_label_fields(*further);
    add_column_fields(*further);
    if (entry_.fine_tune) {
        add_embedding_fields(*further);
    }

    const auto add_part = [&](const QString& name, const QString& title, QWidget* content) {
        auto* part = new Disclosure(draft, name, title);
        part->add(content);
        body().add(part);
        return part;
    };
    body().add(source);
    recognised_->setObjectName("recognised");
    body().add(recognised_);
    body().add(view_);
    add_part("more_rows",
             entry_.fine_tune ? "More: rows, noise, labels, columns and prompts"
                              : "More: prompts, rows, labels and columns",
             further);
    add_part("more_splits", "More: other sets to evaluate on", splits_)
        ->setHidden(!entry_.fine_tune && entry_.splits.empty());
    if (entry_.fine_tune) {
        auto* overrides = new FieldGrid(draft);
        add_grid_fields(*overrides, spec::training_parameters, entry_.training, {.placeholder = "as in the study"});
        add_part("more_task_training", "More: training for this task", overrides);
    }
}

study::TaskEntry TaskCard::entry() const {
    auto whole = entry_;
    whole.splits = splits_->splits();
    return whole;
}

void TaskCard::add_source_fields(FieldGrid& fields) {
    auto* name = fields.add({"name", "Name", "", catalogue_names()}, entry_.name);
    if (entry_.fine_tune) {
        train_size_ = fields.add({"train_size", "Training rows"}, entry_.train_size);
        train_size_->set_check([this] { return grid_remark(entry_.train_size.size()); });
    } else {
        fields.add({"eval_size", "Rows or queries", "all"}, entry_.eval_size);
    }
    kind_ = fields.add({"kind", "Kind", "", kind_names(entry_.fine_tune)}, entry_.kind);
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
    if (entry_.fine_tune) {
        train_ =
            fields.add_path({.key = "train", .label = "Training file", .span = 2}, entry_.train, PathKind::data_file);
        eval_ =
            fields.add_path({.key = "eval", .label = "Evaluation file", .span = 2}, entry_.eval, PathKind::data_file);
        add_share_field(fields);
    } else {
        eval_ = fields.add_path({.key = "eval", .label = "File or BEIR folder", .span = 4}, entry_.eval,
                                PathKind::data_file);
        connect(eval_->add_button("eval_folder", "Folder…", "Choose a BEIR folder"), &QToolButton::clicked, this,
                [this, &draft = fields.draft()] {
                    choose_path(this, "BEIR folder", PathKind::folder, draft.folder(),
                                [this](const std::string& chosen) { eval_->set_text(chosen); });
                });
    }
    name->set_check([this] { return describe_source(); });
}

void TaskCard::add_embedding_fields(FieldGrid& fields) {
    const std::string usual = "the checkpoint's";
    fields.add(
        {.key = "query_prompt", .label = "Prompt of queries", .placeholder = usual, .span = 2, .keeps_spaces = true},
        entry_.query_prompt);
    fields.add({.key = "document_prompt",
                .label = "Prompt of documents",
                .placeholder = usual,
                .span = 2,
                .keeps_spaces = true},
               entry_.document_prompt);
    fields.add({"corpus_size", "Documents", "all"}, entry_.corpus_size);
}

void TaskCard::add_retention_fields(FieldGrid& fields) {
    fields.add_path({.key = "train", .label = "File to fit a probe on", .span = 2}, entry_.train, PathKind::data_file);
    add_share_field(fields);
    const auto applies = [this](const std::string& key) {
        return key == "max_length" || entry_.training.contains(key);
    };
    add_grid_fields(fields, spec::training_parameters, entry_.training, {.wanted = applies, .placeholder = "not set"});
}

void TaskCard::add_share_field(FieldGrid& fields) {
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
}

/// Updates the title and the placeholders to say where the rows come from.
std::string TaskCard::describe_source() {
    const auto* known = entry_.train.empty() && entry_.eval.empty() ? data::find_task(entry_.name) : nullptr;
    set_title(entry_.name);
    setToolTip(known != nullptr ? QString::fromStdString(known->title + ": " + known->credit) : QString());
    eval_->set_placeholder(known != nullptr       ? "from the catalogue"
                           : entry_.eval_fraction ? "split off the training file"
                                                  : "");
    if (entry_.fine_tune) {
        train_->set_placeholder(known != nullptr ? "from the catalogue" : "");
        kind_->set_placeholder(study::kind_of({.name = entry_.name}).name);
        train_size_->set_placeholder(known != nullptr && known->train_size ? fmt::format("up to {}", *known->train_size)
                                                                           : "all");
    }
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
    if (entry_.fine_tune) {
        fields.add({"eval_size", "Evaluation rows", "not set"}, entry_.eval_size);
    }
    fields.add({"group_by", "Split by group", "a column"}, entry_.group_by);
    fields.add_flag({"drop_duplicates", "Drop duplicates"}, entry_.drop_duplicates);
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
    if (!entry_.fine_tune) {
        recognised_->say(recognition_text(findings), Emphasis::plain);
        kind_->set_placeholder(findings.kind.empty() ? "from the file" : findings.kind);
    } else {
        recognised_->say(training_text(findings), Emphasis::plain);
    }
    if (takes_proposal_ && (findings.preview || !findings.proposed_kind.empty())) {
        takes_proposal_ = false;
        if (entry_.kind.empty() && !findings.proposed_kind.empty()) {
            kind_->set_text(findings.proposed_kind);
        }
    }
    view_->show_findings(findings);
    const auto preview = findings.preview.value_or(data::Preview());
    text_->set_placeholder(preview.text_columns.empty() ? "guessed" : text_of(preview.text_columns));
    label_->set_placeholder(preview.label_column.value_or("guessed"));
    metric_->set_placeholder(findings.metric);
    positive_->set_suggestions(findings.labels);
}

} // namespace eigenscope::form
