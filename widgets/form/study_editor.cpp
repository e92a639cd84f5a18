#include "widgets/form/study_editor.hpp"

#include "core/base/strings.hpp"
#include "core/spec/bias.hpp"
#include "core/spec/storage.hpp"
#include "core/spec/training.hpp"
#include "core/study/plan/retention_plan.hpp"
#include "widgets/form/destination_fields.hpp"
#include "widgets/form/import_list.hpp"
#include "widgets/form/method_list.hpp"
#include "widgets/form/model_list.hpp"
#include "widgets/form/note.hpp"
#include "widgets/form/parameter_fields.hpp"
#include "widgets/form/task_list.hpp"

#include <QBoxLayout>
#include <QLineEdit>
#include <QToolButton>
#include <algorithm>
#include <set>

namespace eigenscope::form {
namespace {

bool is_common_training_key(const std::string& key) {
    return key == "epochs" || key == "batch_size" || key == "learning_rate" || key == "max_length";
}

const std::string& top_level_help(std::string_view key) {
    return study::key_help(study::KeyTable::top_level, key);
}

} // namespace

StudyEditor::StudyEditor(Draft& draft, study::StudyFile study)
    : draft_(draft), study_(std::move(study)), column_(new QVBoxLayout(this)),
      models_(new ModelList(draft, study_.models)), tasks_(new TaskList(draft, study_.tasks)),
      methods_(new MethodList(draft, study_.methods)), imports_(new ImportList(draft, study_.imports)) {
    column_->setContentsMargins(14, 4, 14, 14);
    column_->setSpacing(4);
    column_->addWidget(name_fields());
    column_->addWidget(models_);

    add_heading("Tasks to fine-tune on");
    column_->addWidget(tasks_);
    auto* folder = new FieldGrid(draft);
    folder->add_path({"data_folder", "Folder that holds the catalogue's tasks",
                      "Your GLUE folder, if you have one; otherwise the tasks are downloaded", std::nullopt, 4},
                     study_.data_folder, PathKind::folder);
    column_->addWidget(folder);

    add_heading("Methods");
    column_->addWidget(methods_);
    add_heading("Training");
    add_training();

    add_heading("Where to run");
    column_->addWidget(new DestinationFields(draft, study_.on, study_.slurm));

    add_heading("More");
    add_part("more_selection", "Choosing settings and adding seeds", selection_fields());
    add_part("more_probing", "Probing on other tasks", probing_fields());
    add_part("more_robustness", "Robustness: representation or classifier?", robustness_fields());
    add_part("more_bias", "The bias-only model of debiased runs", bias_fields());
    add_part("more_imports", "Runs of a Hugging Face Trainer", imports_);
    add_part("more_storage", "Storage and parallel runs", storage_fields());
    column_->addStretch(1);
}

study::StudyFile StudyEditor::study() const {
    auto whole = study_;
    whole.models = models_->models();
    whole.tasks = tasks_->tasks();
    whole.methods = methods_->methods();
    whole.imports = imports_->imports();
    return whole;
}

std::vector<Field*> StudyEditor::bad_fields() const {
    std::vector<Field*> bad;
    std::ranges::copy_if(findChildren<Field*>(), std::back_inserter(bad),
                         [](const Field* field) { return !field->problem().empty(); });
    return bad;
}

bool StudyEditor::typing_model() const {
    return models_->typing();
}

void StudyEditor::choose_data_folder() {
    findChild<QToolButton*>("data_folder_browse")->click();
}

void StudyEditor::add_heading(const QString& title) {
    column_->addSpacing(12);
    column_->addWidget(heading_label(title));
}

void StudyEditor::add_part(const QString& name, const QString& title, QWidget* content) {
    auto* part = new Disclosure(draft_, name, title);
    part->add(content);
    column_->addWidget(part);
}

FieldGrid* StudyEditor::name_fields() {
    auto* fields = new FieldGrid(draft_);
    auto* name = fields->add({.key = "name", .label = "Name", .span = 2}, study_.name);
    name->line_edit()->setObjectName("study_name");
    name->set_check([this] {
        if (study_.name.empty()) {
            throw InputError("a study needs a name");
        }
        return std::string();
    });
    fields
        ->add({"seeds", "Seeds", "1", std::nullopt, 2, top_level_help("seeds") + ". 1-5 is short for 1, 2, 3, 4, 5"},
              study_.seeds)
        ->set_check([this] {
            if (std::set(study_.seeds.begin(), study_.seeds.end()).size() < study_.seeds.size()) {
                throw InputError("a seed is listed twice, which would count one run as two");
            }
            return std::string();
        });
    return fields;
}

void StudyEditor::add_training() {
    auto* common = new FieldGrid(draft_);
    add_grid_fields(*common, spec::training_parameters, study_.training, {.wanted = is_common_training_key});
    common->setObjectName("training");
    column_->addWidget(common);
    auto* others = new FieldGrid(draft_);
    add_grid_fields(*others, spec::training_parameters, study_.training,
                    {.wanted = std::not_fn(is_common_training_key)});
    others->setObjectName("further_training");
    add_part("more_training", "More: debiasing, schedule, precision and device", others);
}

FieldGrid* StudyEditor::selection_fields() {
    auto* fields = new FieldGrid(draft_);
    fields->setObjectName("selection");
    fields->add({"select", "Keys to tune", "every grid of a method or of training", std::nullopt, 2,
                 top_level_help("select") + ". Enter \"none\" to report all values"},
                study_.select);
    fields->add({"select_seeds", "Seeds to tune on", "all"}, study_.select_seeds)->set_check([this] {
        const auto seeds = study_.seeds.empty() ? std::vector<std::int64_t>{1} : study_.seeds;
        for (const auto seed : study_.select_seeds) {
            if (std::ranges::count(seeds, seed) == 0) {
                throw InputError("{} is not among the study's seeds", seed);
            }
        }
        return std::string();
    });
    fields->add({"select_by", "Choose by", "score", std::vector<std::string>{"score", "retention"}}, study_.select_by)
        ->set_check([this] {
            return study::selects_by_retention(study_) ? "Keeps most, within a point of the best score" : "";
        });
    fields->add({"baseline", "Baseline", "std"}, study_.baseline);
    fields->add({"successful_seeds", "Successful seeds", "add none"}, study_.successful_seeds);
    fields->add({"max_seeds", "Max. seeds", "not set"}, study_.max_seeds);
    return fields;
}

FieldGrid* StudyEditor::probing_fields() {
    auto* fields = new FieldGrid(draft_);
    fields->add({"probe_train_size", "Rows to fit on", "1000"}, study_.probe_train_size);
    fields->add_flag({.key = "probe", .label = "Also probe on the other tasks that are fine-tuned on", .span = 3},
                     study_.probe);
    fields->add_flag({.key = "trained_probe", .label = "Also train a layer, as the REPINA paper does", .span = 3},
                     study_.trained_probe);
    return fields;
}

FieldGrid* StudyEditor::robustness_fields() {
    auto* fields = new FieldGrid(draft_);
    fields->add_flag({.key = "decouple", .label = "Retrain fresh heads on each encoder", .span = 2}, study_.decouple);
    fields->add_flag({.key = "direct_probe", .label = "Count DirectProbe's clusters", .span = 2}, study_.direct_probe);
    fields->add({"retrain_learning_rate", "Rate of retrained heads", "the run's"}, study_.retrain_learning_rate);
    return fields;
}

FieldGrid* StudyEditor::bias_fields() {
    auto* fields = new FieldGrid(draft_);
    fields->setObjectName("bias");
    add_value_fields(*fields, spec::bias_parameters(), study_.bias);
    return fields;
}

FieldGrid* StudyEditor::storage_fields() {
    auto* fields = new FieldGrid(draft_, study::KeyTable::storage);
    fields->setObjectName("storage");
    add_value_fields(*fields, spec::storage_parameters(), study_.storage);
    fields->add({"layers", "Layers to keep", "top layer only"}, study_.stored_layers);
    fields
        ->add({.key = "jobs",
               .label = "Runs at once",
               .placeholder = "1, or one per GPU",
               .help = top_level_help("jobs")},
              study_.jobs)
        ->set_check([this] {
            if (study_.jobs == 0) {
                throw InputError("use 1 or more");
            }
            return std::string();
        });
    fields->add_path({"scratch", "Scratch folder", "the workspace", std::nullopt, 4}, study_.scratch, PathKind::folder);
    return fields;
}

} // namespace eigenscope::form
