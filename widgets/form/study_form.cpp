#include "widgets/form/study_form.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/launch/preflight/downloads.hpp"
#include "core/study/file/saving.hpp"
#include "widgets/form/checker.hpp"
#include "widgets/form/dialogs.hpp"
#include "widgets/form/disclosure.hpp"
#include "widgets/form/field.hpp"
#include "widgets/form/file_bar.hpp"
#include "widgets/form/launch_panel.hpp"
#include "widgets/form/qt_text.hpp"
#include "widgets/form/study_editor.hpp"

#include <QBoxLayout>
#include <QLineEdit>
#include <QScrollArea>

namespace eigenscope::form {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view blank_name = "my-study";

study::StudyFile blank_study() {
    return {.name = std::string(blank_name),
            .seeds = {1, 2, 3},
            .methods = {{.name = "std"}, {.name = "repina-i"}, {.name = "wise-ft"}}};
}

/// The steps that are left before the study can be planned, one a line.
std::string steps_left(const study::StudyFile& study, bool typing_model) {
    std::vector<std::string> steps;
    if (typing_model) {
        steps.emplace_back("Press Enter to look up the model.");
    } else if (study.models.empty()) {
        steps.emplace_back("Choose a model.");
    }
    if (std::ranges::none_of(study.tasks, &study::TaskEntry::fine_tune)) {
        steps.emplace_back("Add a task.");
    }
    if (study.methods.empty() && study.imports.empty()) {
        steps.emplace_back("Tick a method.");
    }
    return join(steps, "\n");
}

} // namespace

StudyForm::StudyForm(QWidget* parent)
    : QWidget(parent), draft_(new Draft(this)), checker_(std::make_unique<Checker>()), file_bar_(new FileBar),
      scroll_(new QScrollArea), panel_(new LaunchPanel(*draft_)) {
    setObjectName("study_form");
    scroll_->setWidgetResizable(true);
    scroll_->setFrameShape(QFrame::NoFrame);
    scroll_->setFocusPolicy(Qt::NoFocus);
    auto* below = new QHBoxLayout;
    below->setSpacing(0);
    below->addWidget(scroll_, 1);
    below->addWidget(panel_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->addWidget(file_bar_);
    column->addLayout(below, 1);

    connect(draft_, &Draft::edited, this, [this] {
        file_bar_->say({});
        take_edit();
    });
    connect(draft_, &Draft::removed, this, [this](const QString& what) {
        const auto before = document_;
        take_edit();
        offer_undo("Removed " + what.toStdString() + ".", before);
    });
    connect(checker_.get(), &Checker::advanced, panel_, &LaunchPanel::show_progress);
    connect(checker_.get(), &Checker::found, draft_, &Draft::set_findings);
    connect(checker_.get(), &Checker::finished, this, [this](const launch::Verdict& verdict) {
        verdict_ = verdict;
        show_verdict();
    });
    connect_file_bar();
    connect_launch_panel();
    open_document({blank_study()});
}

StudyForm::~StudyForm() {
    // A field that loses the focus while the form is torn down may still report an edit.
    draft_->blockSignals(true);
    delete scroll_;
    delete panel_;
}

void StudyForm::connect_file_bar() {
    connect(file_bar_, &FileBar::template_chosen, this, [this](const QString& name, const QString& toml) {
        load_guarded([&] {
            auto study = toml.isEmpty()
                             ? blank_study()
                             : study::parse_study_file(toml.toStdString(), draft_->folder() / name.toStdString());
            if (study.data_folder.empty()) {
                study.data_folder = document_.study.data_folder;
            }
            return Document{study};
        });
    });
    connect(file_bar_, &FileBar::open_clicked, this, [this] {
        choose_path(this, "Open a study", PathKind::study_to_open, draft_->folder(),
                    [this](const std::string& file) { load(file); });
    });
    connect(file_bar_, &FileBar::save_clicked, this, &StudyForm::save);
    connect(file_bar_, &FileBar::save_as_clicked, this, &StudyForm::save_as);
}

void StudyForm::connect_launch_panel() {
    connect(panel_, &LaunchPanel::launch_clicked, this, &StudyForm::launch);
    connect(panel_, &LaunchPanel::cancel_clicked, this, [this] {
        checker_->cancel();
        may_download_.clear();
        verdict_ = {launch::Verdict::State::cancelled, "Not checked", "The check was cancelled."};
        show_verdict();
    });
    connect(panel_, &LaunchPanel::check_again_clicked, this, [this] {
        checker_->forget();
        take_edit();
    });
    connect(panel_, &LaunchPanel::download_clicked, this, [this] {
        for (const auto& [task, bytes] : launch::pending_downloads(document_.study)) {
            may_download_.insert(task);
        }
        take_edit();
    });
    connect(panel_, &LaunchPanel::data_folder_clicked, this, [this] { editor_->choose_data_folder(); });
    connect(panel_, &LaunchPanel::show_field_clicked, this, [this] {
        if (const auto bad = editor_->bad_fields(); !bad.empty()) {
            reveal(bad.front()->line_edit());
        }
    });
}

bool StudyForm::load(const fs::path& path) {
    return load_guarded([&] {
        const auto file = fs::absolute(path).lexically_normal();
        const auto text = read_file(file);
        return Document{study::parse_study_file(text, file), file, text};
    });
}

bool StudyForm::load_text(const std::string& toml) {
    return load_guarded([&] { return Document{study::parse_study_file(toml, fs::current_path() / blank_name)}; });
}

void StudyForm::set_workspace(const fs::path& folder) {
    panel_->set_workspace(folder);
}

bool StudyForm::load_guarded(const std::function<Document()>& read) {
    const auto before = document_;
    const bool had_edits = modified();
    try {
        open_document(read());
    } catch (const std::exception& error) {
        file_bar_->say_error(error.what());
        return false;
    }
    if (had_edits) {
        offer_undo(fmt::format("This replaced {}, which had unsaved edits.", before.study.name), before);
    }
    return true;
}

void StudyForm::open_document(Document document) {
    {
        const QSignalBlocker quiet(draft_);
        delete scroll_->takeWidget();
        document_ = std::move(document);
        draft_->set_folder(document_.file.empty() ? fs::current_path() : document_.file.parent_path());
        draft_->set_findings({});
        editor_ = new StudyEditor(*draft_, document_.study);
        // The baseline for edits is read back from the fields, which may write the same study differently.
        if (document_.saved_study.empty()) {
            document_.saved_study = study::study_file_text(editor_->study());
        }
        scroll_->setWidget(editor_);
        editor_->findChild<QWidget*>("study_name")->setFocus();
    }
    file_bar_->say({});
    take_edit();
}

void StudyForm::offer_undo(const std::string& message, const Document& before) {
    file_bar_->say(message, [this, before] { open_document(before); });
}

bool StudyForm::modified() const {
    const std::string text = study::study_file_text(document_.study);
    return text != document_.saved_study && (text != dispensable_study_ || !document_.file.empty());
}

void StudyForm::take_edit() {
    const auto& study = document_.study = editor_->study();
    file_bar_->show_file(document_.file, modified());
    panel_->show_study(study.name, study::study_file_text(study, document_.file.parent_path()));

    launch::CheckRequest request{study, panel_->workspace(), steps_left(study, editor_->typing_model()), may_download_};
    const bool nothing_to_read = study.models.empty() && study.tasks.empty();
    if (editor_->typing_model() || nothing_to_read) {
        checker_->cancel();
        verdict_ = {launch::Verdict::State::incomplete, "Not complete yet", request.incomplete};
    } else {
        checker_->request(std::move(request));
        verdict_ = {launch::Verdict::State::checking, "Checking…"};
    }
    show_verdict();
}

void StudyForm::show_verdict() {
    const auto bad = editor_->bad_fields();
    // While checking or asking to download, the panel keeps its buttons even if a field has an error.
    if (bad.empty() || verdict_.state == launch::Verdict::State::checking ||
        verdict_.state == launch::Verdict::State::needs_download) {
        panel_->show_verdict(verdict_, false);
        return;
    }
    std::vector<std::string> problems;
    problems.reserve(bad.size());
    for (const auto* field : bad) {
        const auto& label = field->spec().label;
        problems.push_back((label.empty() ? "" : label + ": ") + field->problem());
    }
    panel_->show_verdict(
        {launch::Verdict::State::refused, counted(bad.size(), "value") + " to fix", join(problems, "\n\n")}, true);
}

void StudyForm::launch() {
    fs::path file;
    try {
        file = study::stage_launch(document_.study, panel_->workspace());
    } catch (const std::exception& error) {
        file_bar_->say_error(std::string("Not launched: ") + error.what());
        return;
    }
    // The workspace now has a copy of the study, so closing the form loses nothing.
    dispensable_study_ = study::study_file_text(document_.study);
    // Checking again keeps a double click from launching twice.
    take_edit();
    Q_EMIT launch_requested(qt(file.string()), qt(file.parent_path().parent_path().string()));
}

} // namespace eigenscope::form
