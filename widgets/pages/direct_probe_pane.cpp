#include "widgets/pages/direct_probe_pane.hpp"

#include "core/results/figures/clusters.hpp"
#include "widgets/pages/map_view.hpp"
#include "widgets/pages/options.hpp"
#include "widgets/pages/result_table.hpp"

#include <QElapsedTimer>
#include <QProgressBar>
#include <QPushButton>

namespace eigenscope::widgets {
namespace {

constexpr int cluster_report_interval_ms = 100;

} // namespace

DirectProbePane::DirectProbePane(ViewState& state)
    : PanelPage(state, "directprobe"), button_(new QPushButton), bar_(new QProgressBar), table_(new ResultTable(state)),
      work_([this](const QString& error) { show_idle(error); }) {
    const auto add_chooser = [this](const QString& name, const std::vector<Option>& options) {
        auto* chooser = new Chooser(name, options, [this](const std::string&) { follow_choice(); });
        chooser->setMaximumWidth(220);
        add_control({}, chooser);
        return chooser;
    };
    run_ = add_chooser("probe_run", {});
    split_ = add_chooser("probe_split", {});
    pooling_ = add_chooser("probe_pooling", pooling_options());
    button_->setObjectName("run_probe");
    button_->setToolTip(plain_tip("Merges nearby rows with the same label into clusters, as long as no cluster's "
                                  "convex hull overlaps one of another label. Fewer clusters mean a simpler decision "
                                  "boundary."));
    connect(button_, &QPushButton::clicked, this, [this] { work_.busy() ? show_idle("Cancelled.") : start(); });
    add_control({}, button_);
    bar_->setTextVisible(false);
    bar_->setFixedSize(80, 8);
    add_control({}, bar_);
    status_->setObjectName("probe_status");
    add_control({}, status_);
    table_->setObjectName("clusters");
    add_below(table_);
    table_->hide();
    show_idle({});
    connect(&state, &ViewState::changed, this, [this] { follow_choice(); });
    follow_choice();
}

results::PanelSpec DirectProbePane::chosen() const {
    const auto run = state().contents().runs.find(run_->key());
    if (run == state().contents().runs.end() || run->second.snapshots.empty()) {
        return {};
    }
    return {.kind = "map",
            .quantity = analysis::default_projection().name,
            .run = run->first,
            .step = run->second.snapshot_at(results::last_step),
            .split = split_->key(),
            .pooling = pooling_->key()};
}

void DirectProbePane::follow_choice() {
    run_->set_options(run_options(state()));
    split_->set_options(split_options(state()));
    const results::PanelSpec wanted = chosen();
    button_->setEnabled(!wanted.run.empty());
    if (wanted == shown_) {
        return;
    }
    shown_ = wanted;
    show_idle(work_.busy() ? "Cancelled, as the vectors have changed." : "");
    table_->hide();
    clear_cards();
    if (!wanted.run.empty()) {
        // A selection would grey out the clusters, and nothing here could clear it.
        dynamic_cast<MapView&>(add_card(wanted)->view()).unlink();
    }
}

void DirectProbePane::show_idle(const QString& message) {
    work_.cancel();
    button_->setText("Run DirectProbe");
    bar_->hide();
    status_->set_text(message);
}

void DirectProbePane::start() {
    button_->setText("Cancel");
    bar_->setRange(0, 0);
    bar_->show();
    status_->set_text("Reading the vectors");
    results::PanelSpec clustered = shown_;
    clustered.all_rows = true;
    clustered.colour_by = "cluster";
    work_.start(
        [this, source = state().source(), address = clustered.address(clustered.run, clustered.step)](
            Progress progress, const BackgroundWork::Post& post) {
            QElapsedTimer since_report;
            since_report.start();
            progress.on_advance = [&](std::string_view activity, int done, int total) {
                if (done == 0 || since_report.hasExpired(cluster_report_interval_ms)) {
                    since_report.restart();
                    post([this, text = qt(activity), done, total] {
                        status_->set_text(text);
                        bar_->setRange(0, total);
                        bar_->setValue(done);
                    });
                }
            };
            return results::cluster_table(*results::direct_probe_at(source, address, progress),
                                          *source.cache->sample(address));
        },
        [this, clustered](results::Table table) {
            table_->set_table(std::move(table));
            table_->show();
            cards().front()->set_spec(clustered);
            show_idle({});
        });
}

} // namespace eigenscope::widgets
