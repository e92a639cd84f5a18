#pragma once

#include "core/study/file/study_file.hpp"
#include "widgets/form/draft.hpp"

#include <QWidget>

class QVBoxLayout;

namespace eigenscope::form {

class Field;
class FieldGrid;
class ImportList;
class MethodList;
class ModelList;
class TaskList;

/// The fields of one study, from top to bottom. Loading another study makes a new editor.
class StudyEditor : public QWidget {
public:
    StudyEditor(Draft& draft, study::StudyFile study);

    study::StudyFile study() const;
    /// The fields that show an error.
    std::vector<Field*> bad_fields() const;
    bool typing_model() const;
    /// Asks for the folder in which catalogue tasks are looked for.
    void choose_data_folder();

private:
    void add_heading(const QString& title);
    void add_part(const QString& name, const QString& title, QWidget* content);
    FieldGrid* name_fields();
    FieldGrid* selection_fields();
    FieldGrid* probing_fields();
    FieldGrid* robustness_fields();
    FieldGrid* bias_fields();
    FieldGrid* storage_fields();
    void add_training();

    Draft& draft_;
    /// Its models, tasks, methods and imports are out of date, since the lists below edit those.
    study::StudyFile study_;
    QVBoxLayout* column_;
    ModelList* models_;
    TaskList* tasks_;
    MethodList* methods_;
    ImportList* imports_;
};

} // namespace eigenscope::form
