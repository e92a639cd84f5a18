#include "widgets/form/method_card.hpp"

#include "core/spec/methods.hpp"
#include "core/spec/training.hpp"
#include "widgets/form/note.hpp"
#include "widgets/form/parameter_fields.hpp"

#include <QPushButton>
#include <QToolButton>

namespace eigenscope::form {
namespace {

QPushButton* paper_grid_button(const std::vector<Field*>& fields) {
    auto* button = new QPushButton("Use the paper's grid");
    button->setObjectName("paper_grid");
    button->setToolTip("Try the values that the method's paper tries, and choose the best on held-out rows");
    QObject::connect(button, &QPushButton::clicked, button, [fields] {
        for (auto* field : fields) {
            field->set_text("paper");
        }
    });
    return button;
}

} // namespace

MethodCard::MethodCard(Draft& draft, study::MethodEntry entry,
                       const std::function<void(const study::MethodEntry&)>& duplicate)
    : Card(draft, "method"), entry_(std::move(entry)), companions_(new CompanionList(draft, entry_.name, entry_.with)) {
    const auto& method = spec::find_method(entry_.name);
    body().add(new Note(this, method.summary));
    auto* own = new FieldGrid(draft);
    auto gridded = add_grid_fields(*own, method.parameters, entry_.values, {.method = &method});
    body().add(own);
    body().add(companions_);

    const auto declared = method.parameters({});
    std::erase_if(gridded, [&](const Field* field) {
        return spec::find_parameter(declared, field->spec().key).paper_grid.empty();
    });
    auto* again = new QToolButton;
    again->setObjectName("duplicate");
    again->setText("Duplicate");
    again->setToolTip("Add this method again, to run it with other settings");
    again->setAutoRaise(true);
    body().add_to_header(again);
    connect(again, &QToolButton::clicked, this, [this, duplicate] { duplicate(this->entry()); });
    if (!gridded.empty()) {
        body().add_to_header(paper_grid_button(gridded));
    }

    auto* further = new FieldGrid(draft, study::KeyTable::method);
    further->add({"title", "Title", method.title, std::nullopt, 2}, entry_.title)->set_check([this, &method] {
        set_title(entry_.title.empty() ? method.title : entry_.title);
        return std::string();
    });
    further->add({"tasks", "Only on these tasks", "all", std::nullopt, 2}, entry_.tasks);
    further->add({"models", "Only on these models", "all", std::nullopt, 2}, entry_.models);
    further->add({"select", "Keys to tune", "as in the study", std::nullopt, 2,
                  study::key_help(study::KeyTable::method, "select") + ". Enter \"none\" to report all values"},
                 entry_.select);
    const auto is_own_rate = [&method](const std::string& key) { return method.rates.contains(key); };
    for (const auto& [key, rate] : method.rates) {
        add_grid_fields(
            *own, spec::training_parameters, entry_.values,
            {.wanted = [key](const std::string& name) { return name == key; }, .placeholder = spec::value_text(rate)});
    }
    add_grid_fields(*further, spec::training_parameters, entry_.values,
                    {.wanted = std::not_fn(is_own_rate), .placeholder = "as in the study"});
    auto* more = new Disclosure(draft, "more_method", "More: title, tasks and training for this method");
    more->add(further);
    body().add(more);
}

study::MethodEntry MethodCard::entry() const {
    auto whole = entry_;
    whole.with = companions_->with();
    return whole;
}

} // namespace eigenscope::form
