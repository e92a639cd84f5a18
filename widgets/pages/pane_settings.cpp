#include "widgets/pages/pane_settings.hpp"

#include "widgets/pages/options.hpp"

#include <QFormLayout>
#include <QPushButton>
#include <QScreen>

namespace eigenscope::widgets {
namespace {

std::vector<Option> step_options(const ViewState& state, const std::string& run) {
    std::vector<Option> options{{std::to_string(results::last_step), "Follow the slider"}, {"0", "Pre-trained"}};
    if (state.contents().runs.contains(run)) {
        for (const int step : state.contents().run(run).snapshots) {
            if (step > 0) {
                options.push_back({std::to_string(step), fmt::format("Step {}", step)});
            }
        }
    }
    return options;
}

QFrame* make_settings_popup(const ViewState& state, PanelCard& card, const std::function<void()>& on_edit,
                            const std::function<void()>& on_remove) {
    auto* popup = new QFrame(&card, Qt::Popup);
    popup->setAttribute(Qt::WA_DeleteOnClose);
    popup->setProperty("role", "popup");
    auto* form = new QFormLayout(popup);
    const auto add = [&]<typename Field>(const QString& name, Field results::PanelSpec::* field,
                                         const std::vector<Option>& options) {
        auto* chooser = new Chooser(name, options, [&card, field, on_edit](const std::string& key) {
            if constexpr (std::is_same_v<Field, int>) {
                card.set(field, std::stoi(key));
            } else {
                card.set(field, key);
            }
            on_edit();
        });
        chooser->set_key(fmt::format("{}", card.spec().*field));
        form->addRow(name, chooser);
    };
    const auto following = [](std::vector<Option> options) {
        options.insert(options.begin(), {"", "As in the window"});
        return options;
    };
    add("Run", &results::PanelSpec::run, run_options(state));
    add("Step", &results::PanelSpec::step, step_options(state, card.spec().run));
    add("Layer", &results::PanelSpec::layer, layer_options(state));
    add("Split", &results::PanelSpec::split, following(split_options(state)));
    add("Pooling", &results::PanelSpec::pooling, following(pooling_options()));
    auto* remove = new QPushButton("Remove this pane");
    remove->setObjectName("remove_pane");
    QObject::connect(remove, &QPushButton::clicked, popup, [popup, on_remove] {
        popup->close();
        on_remove();
    });
    form->addRow(remove);
    return popup;
}

} // namespace

QToolButton* make_pane_settings(const ViewState& state, PanelCard& card, const std::function<void()>& on_edit,
                                const std::function<void()>& on_remove) {
    QToolButton* button = make_tool("pane_settings", "settings", "Choose this pane's run, step, layer and vectors", {});
    QObject::connect(button, &QToolButton::clicked, &card, [&state, &card, button, on_edit, on_remove] {
        QFrame* popup = make_settings_popup(state, card, on_edit, on_remove);
        popup->adjustSize();
        const QPoint corner = button->mapToGlobal(button->rect().bottomRight());
        popup->move(std::max(corner.x() - popup->width(), button->screen()->geometry().left()), corner.y());
        popup->show();
    });
    return button;
}

} // namespace eigenscope::widgets
