#include "widgets/form/companion_list.hpp"

#include "core/spec/combinations.hpp"
#include "widgets/form/parameter_fields.hpp"
#include "widgets/form/qt_text.hpp"

#include <QMenu>
#include <QPushButton>

namespace eigenscope::form {
namespace {

struct CompanionCard : Card {
    CompanionCard(Draft& draft, const spec::Method& declared, study::Grid given)
        : Card(draft, "combination"), name(declared.name), values(std::move(given)) {
        set_title("with " + declared.title);
        auto* fields = new FieldGrid(draft);
        add_grid_fields(*fields, declared.parameters, values, {.method = &declared});
        body().add(fields);
    }

    std::string name;
    study::Grid values;
};

} // namespace

CompanionList::CompanionList(Draft& draft, const std::string& method, const std::map<std::string, study::Grid>& with)
    : CardList("with"), draft_(draft) {
    auto* menu = new QMenu(this);
    menu->setToolTipsVisible(true);
    add_button("combine", "Combine with")->setMenu(menu);
    for (const auto& other : spec::methods()) {
        if (other.name == method || other.parameters({}).empty()) {
            continue;
        }
        auto* action = menu->addAction(qt(other.title), this, [this, &other] {
            add(other.name, {});
            Q_EMIT draft_.edited();
        });
        action->setObjectName(qt("combine_" + other.name));
        const auto refusal = spec::why_not_combined(method, other.name);
        action->setToolTip(qt(refusal.empty() ? other.summary : "Cannot be combined with this method: " + refusal));
        connect(menu, &QMenu::aboutToShow, action, [this, action, &other, allowed = refusal.empty()] {
            action->setEnabled(allowed && !this->with().contains(other.name));
        });
    }
    for (const auto& [name, values] : with) {
        add(name, values);
    }
}

void CompanionList::add(const std::string& name, const study::Grid& values) {
    add_card(new CompanionCard(draft_, spec::find_method(name), values), true);
}

std::map<std::string, study::Grid> CompanionList::with() const {
    std::map<std::string, study::Grid> methods;
    for (const auto* card : cards<CompanionCard>()) {
        methods[card->name] = card->values;
    }
    return methods;
}

} // namespace eigenscope::form
