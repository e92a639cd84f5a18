#include "widgets/form/model_list.hpp"

#include "core/base/strings.hpp"
#include "core/hub/adapter.hpp"
#include "core/hub/model.hpp"
#include "widgets/form/card.hpp"
#include "widgets/form/dialogs.hpp"
#include "widgets/form/field.hpp"

#include <QBoxLayout>
#include <QLineEdit>
#include <QToolButton>
#include <algorithm>

namespace eigenscope::form {
namespace {

/// A model that is quick on a laptop comes first, then the papers' checkpoints, then multilingual and recent models.
const std::vector<std::string> suggested_models = {
    "sentence-transformers/all-MiniLM-L6-v2",
    "distilbert/distilbert-base-uncased",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-cased",
    "google-bert/bert-large-uncased",
    "FacebookAI/roberta-base",
    "FacebookAI/roberta-large",
    "google/electra-base-discriminator",
    "microsoft/deberta-base",
    "microsoft/deberta-v3-base",
    "facebook/bart-large-mnli",
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "sentence-transformers/all-mpnet-base-v2",
    "answerdotai/ModernBERT-base",
    "distilbert/distilgpt2",
    "HuggingFaceTB/SmolLM2-135M",
};

std::string description_of(const spec::ModelConfig& model) {
    auto text = fmt::format("{}, {} of width {}, up to {} tokens", model.family, counted(model.layers, "layer"),
                            model.hidden_size, model.max_tokens);
    return model.head_labels.empty() ? text : text + "; has a head for " + join(model.head_labels);
}

} // namespace

class ModelRow : public QWidget {
public:
    ModelRow(Draft& draft, std::string model, bool first) : draft_(draft), model_(std::move(model)) {
        field_ = new Field(draft,
                           {"model", first ? "Model" : "", "Pick one, or type a Hugging Face id or a folder",
                            suggested_models, 1,
                            "A Hugging Face id, with an optional @revision, or a folder that holds a checkpoint"},
                           {[this] { return model_; }, [this](const std::string& text) { assign(text); }});
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(0, 0, 0, 0);
        row->addWidget(field_);
        field_->set_check([this] { return check(); });
        connect(field_->line_edit(), &QLineEdit::editingFinished, this, [this] { finish_typing(); });
        connect(field_->add_button("model_browse", "Browse…", "Choose a folder"), &QToolButton::clicked, this, [this] {
            choose_path(this, "Model folder", PathKind::folder, draft_.folder(), [this](const std::string& folder) {
                field_->set_text(folder);
                finish_typing();
            });
        });
    }

    Field& field() const { return *field_; }
    const std::string& model() const { return model_; }
    bool typing() const { return typing_; }

private:
    void assign(const std::string& text) {
        const auto folder = draft_.absolute(text);
        std::error_code unreadable;
        model_ = !hub::is_hub_id(text) || std::filesystem::is_directory(folder, unreadable) ? folder : text;
        const bool complete = text.empty() || std::ranges::count(suggested_models, text) > 0 ||
                              std::filesystem::exists(std::filesystem::path(folder) / "config.json", unreadable) ||
                              hub::has_adapter(folder);
        typing_ = !complete;
    }

    void finish_typing() {
        if (std::exchange(typing_, false)) {
            Q_EMIT draft_.edited();
        }
    }

    std::string check() const {
        const auto& known = draft_.findings().models;
        if (typing_ || !known.contains(model_)) {
            return typing_ ? "Press Enter to look it up" : "";
        }
        const auto& found = known.at(model_);
        if (!found.config) {
            throw InputError("{}", found.error);
        }
        return description_of(*found.config);
    }

    Draft& draft_;
    std::string model_;
    bool typing_ = false;
    Field* field_;
};

ModelList::ModelList(Draft& draft, const std::vector<std::string>& models)
    : draft_(draft), column_(new QVBoxLayout(this)) {
    column_->setContentsMargins(0, 0, 0, 0);
    column_->setSpacing(2);
    for (const auto& model : models.empty() ? std::vector<std::string>(1) : models) {
        add_row(model);
    }
}

ModelRow* ModelList::add_row(const std::string& model) {
    const bool first = rows_.empty();
    auto* row = rows_.emplace_back(new ModelRow(draft_, model, first));
    row->field().line_edit()->setObjectName(QString("model_%1").arg(added_++));
    column_->addWidget(row);
    if (first) {
        connect(row->field().add_button("add_model", "Add another", "Add another model"), &QToolButton::clicked, this,
                [this] { reveal(add_row({})->field().line_edit()); });
        return row;
    }
    connect(row->field().add_button("remove_model", "Remove", "Remove this model"), &QToolButton::clicked, this,
            [this, row] {
                std::erase(rows_, row);
                discard(row);
                Q_EMIT draft_.removed("a model");
            });
    return row;
}

std::vector<std::string> ModelList::models() const {
    std::vector<std::string> models;
    for (const auto* row : rows_) {
        if (!row->model().empty()) {
            models.push_back(row->model());
        }
    }
    return models;
}

bool ModelList::typing() const {
    return std::ranges::any_of(rows_, &ModelRow::typing);
}

} // namespace eigenscope::form
