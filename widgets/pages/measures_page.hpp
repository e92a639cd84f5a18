#pragma once

#include "widgets/pages/page.hpp"
#include "widgets/pages/result_table.hpp"

namespace eigenscope::widgets {

/// Every measure of every group at the slider's step.
class MeasuresPage : public Page {
public:
    explicit MeasuresPage(ViewState& state);
    void export_page() override { table_->export_table(); }

protected:
    void showEvent(QShowEvent*) override { refresh(); }

private:
    void refresh();

    ViewState& state_;
    ResultTable* table_;
    Chooser* layer_;
    BackgroundWork work_;
    std::pair<results::PanelSpec, results::RunSelection> asked_;
    std::uint64_t asked_stamp_ = 0;
};

} // namespace eigenscope::widgets
