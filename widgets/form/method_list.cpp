#include "widgets/form/method_list.hpp"

#include "core/spec/methods.hpp"
#include "widgets/form/field_grid.hpp"
#include "widgets/form/method_card.hpp"
#include "widgets/form/qt_text.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <algorithm>

namespace eigenscope::form {
namespace {

std::ptrdiff_t declared_position(const std::string& name) {
    return &spec::find_method(name) - spec::methods().data();
}

} // namespace

MethodList::MethodList(Draft& draft, const std::vector<study::MethodEntry>& methods)
    : draft_(draft), column_(new QVBoxLayout) {
    auto* ticks = new QGridLayout;
    ticks->setVerticalSpacing(2);
    for (const auto& method : spec::methods()) {
        auto* box = new QCheckBox(qt(method.title));
        box->setObjectName(qt("tick_" + method.name));
        box->setToolTip(qt(method.summary));
        const int cell = static_cast<int>(boxes_.size());
        ticks->addWidget(box, cell / FieldGrid::columns, cell % FieldGrid::columns);
        boxes_[method.name] = box;
        connect(box, &QCheckBox::clicked, this,
                [this, &method](bool on) { on ? tick(method.name) : untick(method.name); });
    }
    for (int column = 0; column < FieldGrid::columns; ++column) {
        ticks->setColumnStretch(column, 1);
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
