#include "widgets/form/split_list.hpp"

#include "widgets/form/field_grid.hpp"
#include "widgets/form/task_card.hpp"

#include <QLineEdit>
#include <QPushButton>

namespace eigenscope::form {
namespace {

class SplitCard : public Card {
public:
    SplitCard(Draft& draft, const SplitList& list, std::string name, study::SplitEntry entry)
        : Card(draft, "split"), name_(std::move(name)), entry_(std::move(entry)) {
        const auto rename = [this, &list](const std::string& text) {
            if (text != name_ && list.splits().contains(text)) {
                throw InputError("another split is called '{}'; give each its own name", text);
            }
            name_ = text;
            set_title(name_);
        };
        auto* fields = new FieldGrid(draft, study::KeyTable::further_split);
        fields->add_bound(
            {.key = "split_name",
             .label = "Name",
             .suggestions = catalogue_names(),
             .help = "The set's name in tables. A name from the catalogue of built-in tasks needs no file"},
            {[this] { return name_; }, rename});
        fields->add({"task", "Rows from task", "same as the name", catalogue_names()}, entry_.task);
        fields->add_path({.key = "path", .label = "File", .span = 2}, entry_.path, PathKind::data_file);
        fields->add(
            {"label_map", "Label map", "neutral = non-entailment, contradiction = non-entailment", std::nullopt, 3},
            entry_.label_map);
        fields->add({"size", "Rows", "all"}, entry_.size);
        fields->add({"text", "Text columns", "guessed"}, entry_.columns.text);
        fields->add({"label", "Label column", "guessed"}, entry_.columns.label);
        fields->add({"merge", "Merge labels by", "argmax", std::vector<std::string>{"argmax", "sum"}}, entry_.merge);
        fields->add({"breakdown", "Break scores down by", "the task's"}, entry_.breakdown);
        fields->add_reading_options(entry_.columns);
        body().add(fields);
        set_title(name_);
    }

    const std::string& name() const { return name_; }
    const study::SplitEntry& entry() const { return entry_; }

private:
    std::string name_;
    study::SplitEntry entry_;
};

} // namespace

SplitList::SplitList(Draft& draft, const std::map<std::string, study::SplitEntry>& splits) : CardList("split") {
    for (const auto& [name, entry] : splits) {
        add_card(new SplitCard(draft, *this, name, entry), splits.size() == 1);
    }
    auto* add = add_button("add_split", "Add a set to evaluate on");
    add->setToolTip("An out-of-distribution or challenge set, such as HANS");
    connect(add, &QPushButton::clicked, this, [this, &draft] {
        std::string name = "split";
        for (int number = 2; this->splits().contains(name); ++number) {
            name = fmt::format("split{}", number);
        }
        auto* card = new SplitCard(draft, *this, name, {});
        add_card(card, true);
        auto* first = card->findChild<QLineEdit*>("split_name");
        first->selectAll();
        reveal(first);
        Q_EMIT draft.edited();
    });
}

std::map<std::string, study::SplitEntry> SplitList::splits() const {
    std::map<std::string, study::SplitEntry> splits;
    for (const auto* card : cards<SplitCard>()) {
        splits[card->name()] = card->entry();
    }
    return splits;
}

} // namespace eigenscope::form
