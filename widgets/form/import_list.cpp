#include "widgets/form/import_list.hpp"

#include "widgets/form/field_grid.hpp"

#include <QPushButton>

namespace eigenscope::form {
namespace {

class ImportCard : public Card {
public:
    ImportCard(Draft& draft, study::ImportEntry entry) : Card(draft, "import"), entry_(std::move(entry)) {
        auto* fields = new FieldGrid(draft, study::KeyTable::imported_run);
        if (entry_.tuned.empty()) {
            fields->add_path({.key = "path", .label = "Folder", .span = 2}, entry_.path, PathKind::folder);
        } else {
            fields->add({.key = "tuned", .label = "Tuned model", .span = 2}, entry_.tuned);
        }
        fields->add({"method", "Method"}, entry_.method)->set_check([this] {
            set_title(entry_.method);
            if (entry_.method.empty()) {
                throw InputError("name the method that this run was trained with");
            }
            return std::string();
        });
        fields->add({"seed", "Seed"}, entry_.seed)->set_check([this] {
            if (!entry_.seed && entry_.tuned.empty()) {
                throw InputError("give the seed that this run was trained with");
            }
            return std::string();
        });
        auto* model =
            fields->add({"model", "Base model", "the study's only model", std::vector<std::string>(), 2}, entry_.model);
        model->set_check([model, &draft] {
            std::vector<std::string> names;
            for (const auto& [name, found] : draft.findings().models) {
                names.push_back(name);
            }
            model->set_suggestions(names);
            return std::string();
        });
        fields->add({"task", "Task", "the only task"}, entry_.task);
        fields->add({"head_labels", "Head's labels", "matched by name"}, entry_.head_labels);
        fields->add({"checkpoint", "Checkpoint", "the Trainer's choice", std::vector<std::string>{"best", "last"}},
                    entry_.checkpoint);
        body().add(fields);
    }

    const study::ImportEntry& entry() const { return entry_; }

private:
    study::ImportEntry entry_;
};

} // namespace

ImportList::ImportList(Draft& draft, const std::vector<study::ImportEntry>& imports) : CardList("import") {
    for (const auto& entry : imports) {
        add_card(new ImportCard(draft, entry), imports.size() == 1);
    }
    connect(add_button("add_import", "Add a Trainer folder…"), &QPushButton::clicked, this, [this, &draft] {
        choose_path(this, "Trainer output folder", PathKind::folder, draft.folder(),
                    [this, &draft](const std::string& folder) {
                        add_card(new ImportCard(draft, {.path = folder}), true);
                        Q_EMIT draft.edited();
                    });
    });
}

std::vector<study::ImportEntry> ImportList::imports() const {
    std::vector<study::ImportEntry> entries;
    for (const auto* card : cards<ImportCard>()) {
        entries.push_back(card->entry());
    }
    return entries;
}

} // namespace eigenscope::form
