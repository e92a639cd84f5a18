#include "widgets/pages/measures_page.hpp"

#include "core/results/figures/measure_table.hpp"
#include "widgets/pages/options.hpp"

#include <QBoxLayout>

namespace eigenscope::widgets {

MeasuresPage::MeasuresPage(ViewState& state)
    : state_(state), table_(new ResultTable(state)),
      layer_(new Chooser("layer", layer_options(state), [this](const std::string&) { refresh(); })),
      work_([this](const QString& error) {
          table_->set_table({.title = "Measures of collapse", .caption = error.toStdString()});
      }) {
    setObjectName("measures");
    table_->set_table({.title = "Measures of collapse", .caption = "Measuring…"});
    table_->add_control(layer_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 8, 0, 0);
    layout->addWidget(table_);
    connect(&state, &ViewState::changed, this, [this] { refresh(); });
}

void MeasuresPage::refresh() {
    if (!isVisible()) {
        return;
    }
    layer_->set_options(layer_options(state_));
    const std::pair wanted(state_.resolved({.kind = "spectrum", .layer = std::stoi(layer_->key())}),
                           state_.source().selection);
    const std::uint64_t stamp = state_.stamp_of(wanted.first);
    if (asked_ == wanted && (stamp == asked_stamp_ || work_.busy())) {
        return;
    }
    asked_ = wanted;
    asked_stamp_ = stamp;
    work_.start(
        [source = state_.source(), at = wanted.first](const Progress& progress, const BackgroundWork::Post&) {
            return results::measure_table(source, at, progress);
        },
        [this](results::Table table) {
            std::vector<std::string> tips;
            for (const auto& row : table.rows) {
                const auto is_named = [&](const analysis::Measure& measure) {
                    return std::ranges::count(row, measure.label(), &results::Cell::words) > 0;
                };
                tips.push_back(std::ranges::find_if(analysis::measures(), is_named)->reading());
            }
            table_->set_table(std::move(table), tips);
            refresh();
        });
}

PageMaker declare_measures_page() {
    return {"measures", "Measures", make_page<MeasuresPage>};
}

} // namespace eigenscope::widgets
