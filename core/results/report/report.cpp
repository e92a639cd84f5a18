#include "core/results/report/report.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/results/display/figure_text.hpp"
#include "core/results/figures/draw.hpp"
#include "core/results/figures/standard_figures.hpp"
#include "core/results/recipes/later_runs.hpp"
#include "core/results/recipes/table_spec.hpp"
#include "core/results/report/report_page.hpp"
#include "core/results/tables/study_results.hpp"
#include "core/store/outputs.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace eigenscope::results {
namespace {

class Reporter {
public:
    /// If `out` is null, only the page is made.
    Reporter(Source source, store::OutputFolder* out, const Painter& painter, const store::LayerProvider& provide,
             Texts texts, const Progress& progress)
        : source_(std::move(source)), out_(out), painter_(painter), provide_(provide), texts_(texts),
          progress_(progress) {}

    void write_study(const store::StudyRecord& study, const std::filesystem::path& folder) {
        source_.selection = {study.name};
        page_.add_study(source_, findings_of(source_, Differences::main, progress_));
        const std::vector<Summary> summaries = summaries_of(source_, progress_);
        opening_figures_.clear();
        std::ranges::for_each(summaries, [&](const Summary& summary) { opening_figures_.insert(summary.figure.name); });
        page_.add_summaries(summaries, [&](const Panel& panel) {
            return painter_.encode({{std::make_shared<Panel>(panel)}}, {}, "svg");
        });
        const Results results = results_of(source_, {}, progress_);
        problems_.insert(results.problems.begin(), results.problems.end());
        std::ranges::for_each(results.tables, [&](const Table& table) { write_table(folder, table); });
        for (const SummaryFigure& figure : results.figures) {
            write_figure(folder / figure.name, figure.caption, {{std::make_shared<Panel>(figure.panel)}}, {});
        }
        for (std::size_t condition = 0; condition < study.conditions.size(); ++condition) {
            const RunSelection selection{study.name, condition_key(study.conditions[condition])};
            const std::string suffix = study.conditions.size() > 1 ? "-" + file_words(study, condition) : "";
            for (const FigureSpec& spec : standard_figures(*source_.contents, selection)) {
                progress_.advance("Drawing figures", condition, study.conditions.size());
                write_spec(folder / (spec.name + suffix), condition_names(study)[condition], spec);
            }
            try {
                page_.add_map(
                    suffix.empty() ? "" : condition_names(study)[condition],
                    interactive_map({source_.cache, source_.contents, selection}, texts_, {.stop = progress_.stop}));
            } catch (const InputError& error) {
                problems_.insert(fmt::format("cannot draw the interactive map: {}", error.what()));
            }
        }
    }

    /// `folders` maps each study to its folder. Saved figures of other studies are skipped.
    void write_saved_figures(const std::map<std::string, std::filesystem::path>& folders) {
        for (const std::filesystem::path& file : figure_files(source_.cache->workspace())) {
            try {
                if (const FigureSpec spec = read_figure(file); folders.contains(spec.selection.study)) {
                    source_.selection = spec.selection;
                    write_spec(folders.at(spec.selection.study) / "saved" / file.stem(), {},
                               with_later_runs(*source_.contents, spec));
                }
            } catch (const InputError& error) {
                problems_.insert(error.what());
            }
        }
    }

    void note_problem(const std::string& problem) { problems_.insert(problem); }
    std::string page() const { return page_.html(); }

    void finish() const {
        std::ranges::for_each(notes_, [&](const std::string& note) { progress_.note(note); });
        if (!problems_.empty()) {
            throw InputError("{}", fmt::join(problems_, "\n"));
        }
    }

private:
    static std::string file_words(const store::StudyRecord& study, std::size_t condition) {
        std::string words = condition_names(study)[condition];
        std::erase(words, ',');
        std::ranges::replace(words, ' ', '-');
        return store::file_name_for(words);
    }

    void write_table_files(const std::string& stem, const Table& table) {
        if (out_ != nullptr) {
            out_->add(source_.selection.study, stem + ".csv", to_csv(table));
            out_->add(source_.selection.study, stem + ".md", to_markdown(table));
            out_->add(source_.selection.study, stem + ".tex", to_latex(table));
            notes_.insert(latex_warning(table));
            notes_.erase("");
        }
    }

    void write_table(const std::filesystem::path& folder, const Table& table) {
        write_table_files(folder / table.name, table);
        page_.add_table(table);
        try {
            if (const auto spec = saved_table_spec(source_.cache->workspace(), source_.selection.study, table.name)) {
                write_table_files(folder / "saved" / table.name, arranged(table, *spec));
            }
        } catch (const InputError& error) {
            problems_.insert(error.what());
        }
    }

    /// `condition` names a standard figure's condition. It is empty for a saved figure, whose caption is made from its
    /// panels' titles and notes.
    void write_spec(const std::filesystem::path& stem, const std::string& condition, const FigureSpec& spec) {
        try {
            Figure figure = draw_figure(source_, spec, provide_, {.stop = progress_.stop});
            std::erase_if(figure.panels, [](const auto& panel) { return !panel->message.empty(); });
            for (const auto& panel : figure.panels) {
                if (!panel->why_apart.empty()) {
                    notes_.insert(fmt::format("{}: {}", stem.string(), panel->why_apart));
                }
            }
            if (!figure.panels.empty()) {
                write_figure(stem,
                             condition.empty() ? spec.name + ": " + figure_description(figure)
                                               : condition + ": " + standard_caption(spec.name, figure),
                             figure, spec.page);
            }
        } catch (const InputError& error) {
            problems_.insert(fmt::format("cannot draw the figure '{}': {}", stem.filename().string(), error.what()));
        }
    }

    void write_figure(const std::filesystem::path& stem, const std::string& caption, const Figure& figure,
                      const PageSetup& page) {
        const std::string svg = painter_.encode(figure, page, "svg");

        if (!opening_figures_.contains(stem.filename()) || stem.parent_path().filename() == "saved") {
            page_.add_figure(source_.selection.study, caption, svg, page.width_cm > PageSetup().width_cm);
        }
        notes_.insert(painter_.glyph_warning(figure, page));
        notes_.erase("");
        if (out_ == nullptr) {
            return;
        }
        for (const std::string_view format : figure_formats) {
            // A table may have the same name as the figure, and the table's CSV keeps the plain name.
            out_->add(source_.selection.study,
                      fmt::format("{}{}.{}", stem.string(), format == "csv" ? "-plotted" : "", format),
                      format == "svg" ? svg : painter_.encode(figure, page, format));
        }
    }

    Source source_;
    store::OutputFolder* out_;
    ReportPage page_;
    const Painter& painter_;
    const store::LayerProvider& provide_;
    Texts texts_;
    const Progress& progress_;
    /// The names of the figures that the study's section opens with, which it does not show again.
    std::set<std::string> opening_figures_;
    std::set<std::string> notes_;
    std::set<std::string> problems_;
};

} // namespace

void write_report_files(const store::Workspace& workspace, const std::filesystem::path& out, const std::string& study,
                        const Painter& painter, const store::LayerProvider& provide, Texts texts,
                        const Progress& progress) {
    const Source source = open_source(workspace);
    std::set<std::string> other_studies;
    for (const store::StudyRecord& own : source.contents->studies) {
        other_studies.insert(own.name);
    }
    if (other_studies.erase(std::string(no_study)); other_studies.empty()) {
        throw InputError("{} holds no study yet; `eigenscope run` adds one", workspace.path().string());
    }
    auto studies = studies_named(*source.contents, study);
    std::erase_if(studies, [](const auto* own) { return own->name == no_study; });
    store::OutputFolder folder(out, "report", data_files_of(*source.contents));
    const bool several = std::ranges::count(studies, false, &store::StudyRecord::superseded) > 1;
    Reporter reporter(source, &folder, painter, provide, texts, progress);
    std::map<std::string, std::filesystem::path> folders;
    for (const store::StudyRecord* own : studies) {
        other_studies.erase(own->name);
        folders[own->name] = several || (own->superseded && study.empty()) ? store::file_name_for(own->name) : "";
        reporter.write_study(*own, folders[own->name]);
    }
    reporter.write_saved_figures(folders);
    folder.add({}, "index.html", reporter.page());
    const auto [written, removed, kept] = folder.write([&](const auto& name) { return other_studies.contains(name); });
    progress.note(fmt::format("wrote {} to {}{}{}", counted(written, "file"), out.string(),
                              removed > 0 ? ", and removed " + counted(removed, "stale file") : "",
                              std::ranges::count(kept, "index.html") == 0 ? "; index.html shows every table and "
                                                                            "figure"
                                                                          : ""));
    if (!kept.empty()) {
        reporter.note_problem(folder.taken_text(kept) +
                              ". Such a file is left as it is; move or delete it so that the report can write its own");
    }
    reporter.finish();
}

void write_report_page(const Source& source, const std::filesystem::path& file, const Painter& painter,
                       const store::LayerProvider& provide, Texts texts, const Progress& progress) {
    Reporter reporter(source, nullptr, painter, provide, texts, progress);
    reporter.write_study(source.study(), {});
    reporter.write_saved_figures({{source.selection.study, ""}});
    write_file(file, reporter.page());
    reporter.finish();
}

} // namespace eigenscope::results
