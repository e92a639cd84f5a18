#include "widgets/pages/study_actions.hpp"

#include "core/base/strings.hpp"
#include "core/results/query/tidy_values.hpp"
#include "core/results/report/report.hpp"
#include "core/study/file/saving.hpp"
#include "widgets/plot/controls.hpp"
#include "widgets/plot/export.hpp"
#include "widgets/plot/theme.hpp"

#include <QPointer>

namespace eigenscope::widgets {
namespace {

using StudyWriter = std::function<void(const results::Source&, const std::filesystem::path&, const Progress&)>;

void export_study(ViewState& state, BackgroundWork& background, QWidget* parent, const QString& name,
                  const QString& filter, const StudyWriter& write) {
    ask_save_path(parent, name, {filter}, state.source(),
                  [state = QPointer(&state), &background, write](const std::filesystem::path& path) {
                      Q_EMIT state->noted(qt("Writing " + path.string() + "…"));
                      background.start(
                          [source = state->source(), path, write](Progress progress, const BackgroundWork::Post&) {
                              std::vector<std::string> notes{"Wrote " + path.string()};
                              progress.on_note = [&](std::string_view note) { notes.emplace_back(note); };
                              write(source, path, progress);
                              return join(notes, "; ");
                          },
                          [state](const std::string& notes) {
                              if (state != nullptr) {
                                  Q_EMIT state->noted(qt(notes));
                              }
                          });
                  });
}

} // namespace

void launch_edited(ViewState& state, BackgroundWork& background, std::function<void(study::StudyFile&)> edit) {
    background.start(
        [text = state.study()->source, folder = state.workspace().path(),
         edit = std::move(edit)](const Progress&, const BackgroundWork::Post&) {
            auto study = study::parse_study_file(text, folder / "study.toml");
            edit(study);
            return study::stage_launch(study, folder);
        },
        [&state](const std::filesystem::path& file) {
            Q_EMIT state.launch_requested({"run", file.string(), "--workspace", state.workspace().path().string()});
        });
}

void export_report(ViewState& state, BackgroundWork& background, QWidget* parent, results::Texts texts) {
    export_study(state, background, parent, "index", "HTML (*.html)",
                 [inference = state.inference(), texts](const auto& source, const auto& path, const auto& progress) {
                     results::write_report_page(source, path, {encode_figure, glyph_warning},
                                                inference->layer_provider(), texts, progress);
                 });
}

void export_values(ViewState& state, BackgroundWork& background, QWidget* parent) {
    export_study(state, background, parent, "values", "CSV (*.csv)", results::export_values);
}

} // namespace eigenscope::widgets
