#include "widgets/form/method_list.hpp"

#include "core/spec/methods.hpp"
#include "widgets/form/method_card.hpp"
#include "widgets/form/qt_text.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <algorithm>

namespace eigenscope::form {
namespace {

QLabel* styled_label(const QString& text, const char* role) {
    auto* label = new QLabel(text);
    label->setProperty("role", role);
    label->setWordWrap(true);
    return label;
}

std::ptrdiff_t declared_position(const std::string& name) {
    return &spec::find_method(name) - spec::methods().data();
}

} // namespace

MethodList::MethodList(Draft& draft, const std::vector<study::MethodEntry>& methods)
    : draft_(draft), column_(new QVBoxLayout) {
    auto* ticks = new QGridLayout;
    ticks->setVerticalSpacing(2);
    constexpr std::array aims{"The baseline", "To keep what the model knows", "For steadier training on few rows",
                              "To train few weights", "Against shortcuts in the data"};
    constexpr int columns = 2;
    for (std::size_t aim = 0; aim < aims.size(); ++aim) {
        QLabel* heading = styled_label(aims[aim], "title");
        heading->setContentsMargins(0, aim > 0 ? 6 : 0, 0, 0);
        ticks->addWidget(heading, ticks->rowCount(), 0, 1, 2 * columns);
        for (int cell = columns * ticks->rowCount(); const auto& method : spec::methods()) {
            if (method.aim != static_cast<spec::Aim>(aim)) {
                continue;
            }
            auto* box = new QCheckBox(qt(method.title));
            box->setObjectName(qt("tick_" + method.name));
            box->setToolTip(qt(method.summary));
            ticks->addWidget(box, cell / columns, 2 * (cell % columns));
            ticks->addWidget(styled_label(qt(method.gist), "muted"), cell / columns, 2 * (cell % columns) + 1);
            ++cell;
            boxes_[method.name] = box;
            connect(box, &QCheckBox::clicked, this,
                    [this, &method](bool on) { on ? tick(method.name) : untick(method.name); });
        }
    }
    for (int column = 0; column < columns; ++column) {
        ticks->setColumnStretch(2 * column + 1, 1);
    }
    auto* whole = new QVBoxLayout(this);
    whole->setContentsMargins(2, 0, 2, 0);
    whole->addLayout(ticks);
    whole->addLayout(column_);
    for (const auto& entry : methods) {
        constexpr std::size_t most_unfolded = 3;
        insert(entry, -1)->body().set_open(methods.size() <= most_unfolded &&
                                           !spec::find_method(entry.name).parameters({}).empty());
    }
    update_boxes();
    connect(&draft, &Draft::removed, this, &MethodList::update_boxes);
}

std::vector<MethodCard*> MethodList::cards() const {
    std::vector<MethodCard*> listed;
    listed.reserve(column_->count());
    for (int index = 0; index < column_->count(); ++index) {
        listed.push_back(static_cast<MethodCard*>(column_->itemAt(index)->widget()));
    }
    return listed;
}

std::vector<study::MethodEntry> MethodList::methods() const {
    std::vector<study::MethodEntry> entries;
    for (const auto* card : cards()) {
        entries.push_back(card->entry());
    }
    return entries;
}

MethodCard* MethodList::insert(const study::MethodEntry& entry, int position) {
    const auto same = std::ranges::count(methods(), entry.name, &study::MethodEntry::name);
    auto* card = new MethodCard(draft_, entry, [this](const study::MethodEntry& original) { duplicate(original); });
    card->setObjectName(qt(same == 0 ? "method_" + entry.name : fmt::format("method_{}_{}", entry.name, same + 1)));
    card->body().set_open(true);
    column_->insertWidget(position, card);
    return card;
}

void MethodList::tick(const std::string& name) {
    const auto entries = methods();
    const auto later = std::ranges::find_if(
        entries, [&](const auto& entry) { return declared_position(entry.name) > declared_position(name); });
    insert({.name = name}, static_cast<int>(later - entries.begin()));
    Q_EMIT draft_.edited();
}

void MethodList::untick(const std::string& name) {
    bool had_settings = false;
    for (auto* card : cards()) {
        if (const auto& entry = card->entry(); entry.name == name) {
            had_settings =
                had_settings || !entry.values.empty() || !entry.with.empty() || !entry.title.empty() || entry.select;
            discard(card);
        }
    }
    if (had_settings) {
        Q_EMIT draft_.removed(qt("the method " + spec::find_method(name).title));
    } else {
        Q_EMIT draft_.edited();
    }
}

void MethodList::duplicate(study::MethodEntry entry) {
    const auto entries = methods();
    const auto last = std::ranges::find(entries.rbegin(), entries.rend(), entry.name, &study::MethodEntry::name);
    entry.title.clear();
    insert(entry, static_cast<int>(entries.rend() - last));
    Q_EMIT draft_.edited();
}

void MethodList::update_boxes() {
    const auto entries = methods();
    for (const auto& [name, box] : boxes_) {
        box->setChecked(std::ranges::count(entries, name, &study::MethodEntry::name) > 0);
    }
}

} // namespace eigenscope::form
