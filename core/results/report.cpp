#include "core/results/report.hpp"

#include "core/base/strings.hpp"
#include "core/results/figures/draw.hpp"
#include "core/results/figures/later_runs.hpp"
#include "core/results/figures/layouts.hpp"
#include "core/results/figures/robustness_maps.hpp"
#include "core/results/report_folder.hpp"

#include <algorithm>

namespace eigenscope::results {
namespace {

constexpr std::size_t most_reported_groups = 9;

/// Rows of more than four maps would be too small to read, so a longer row of the window's layout is wrapped.
FigureSpec wrapped_maps(const Contents& contents, const RunSelection& selection) {
    FigureSpec maps = map_layout(contents, selection, most_reported_groups);
    maps.columns = maps.columns > 4 ? 4 : maps.columns;
    return maps;
}

bool has_steps(const Contents& contents, const RunSelection& selection) {
    return std::ranges::any_of(leading_runs(contents, selection),
                               [&](const std::string& id) { return contents.run(id).record->total_steps > 0; });
}

std::vector<FigureSpec> standard_figures(const Contents& contents, const RunSelection& selection) {
    std::vector<FigureSpec> specs{{"spectrum", selection, {{.kind = "spectrum", .log = true}}},
                                  layer_layout(contents, selection, most_reported_groups),
                                  wrapped_maps(contents, selection)};
    if (has_steps(contents, selection)) {
        specs.push_back(
            {"training", selection, {{.quantity = "task_loss"}, {.quantity = "penalty"}, {.quantity = "score"}}, 3});
        specs.push_back(
            {"diversity-over-steps",
             selection,
             {{.quantity = "gm_5"}, {.quantity = "hm_5"}, {.quantity = "rankme"}, {.quantity = "mean_norm"}},
             2});
        specs.push_back({"gradient-ratio", selection, {{.quantity = "gradient_ratio", .log = true}}});
    }
    std::ranges::move(challenge_figures(contents, selection), std::back_inserter(specs));
    for (FigureSpec& spec : specs) {
        spec.page = presets()[spec.panels.size() > 1 ? 1 : 0].page;
    }
    return specs;
}

class Reporter {
public:
    Reporter(Source source, const std::filesystem::path& out, const Painter& painter, const Progress& progress)
        : source_(std::move(source)), out_(out), painter_(painter), progress_(progress) {}

    void write_study(const store::StudyRecord& study, const std::filesystem::path& folder) {
        source_.selection = {study.name};
        const Results results = results_of(source_);
        std::ranges::copy(results.problems, std::back_inserter(problems_));
        for (const Table& table : results.tables) {
            write(folder / (table.name + ".csv"), to_csv(table));
            write(folder / (table.name + ".md"), to_markdown(table));
            write(folder / (table.name + ".tex"), to_latex(table));
        }
        for (const Plot& plot : results.plots) {
            write_figure(folder, plot.name, {{std::make_shared<Panel>(draw_summary(study, plot))}}, {});
        }
        for (std::size_t condition = 0; condition < study.conditions.size(); ++condition) {
            const RunSelection selection{study.name, condition_key(study.conditions[condition])};
            const std::string suffix = study.conditions.size() > 1 ? "-" + file_words(study, condition) : "";
            for (const FigureSpec& spec : standard_figures(*source_.contents, selection)) {
                progress_.advance("Drawing figures", condition, study.conditions.size());
                write_spec(folder, spec.name + suffix, spec);
            }
        }
    }

    /// `folders` are by study; recipes of other studies are passed over.
    void write_saved_figures(const std::map<std::string, std::filesystem::path>& folders) {
        for (const std::filesystem::path& file : figure_files(source_.cache->workspace())) {
            try {
                if (const FigureSpec spec = read_figure(file); folders.contains(spec.selection.study)) {
                    source_.selection = spec.selection;
                    write_spec(folders.at(spec.selection.study) / "saved", file.stem().string(),
                               with_later_runs(*source_.contents, spec));
                }
            } catch (const InputError& error) {
                problems_.emplace_back(error.what());
            }
        }
    }

    void finish(const std::filesystem::path& out, const std::set<std::string>& other_studies) {
        const std::size_t removed = out_.remove_stale(other_studies);
        std::ranges::for_each(notes_, [&](const std::string& note) { progress_.note(note); });
        progress_.note(fmt::format("wrote {} to {}{}", counted(out_.written(), "file"), out.string(),
                                   removed > 0 ? ", and removed " + counted(removed, "stale one") : ""));
        if (!problems_.empty()) {
            throw InputError("{}", join(problems_, "\n"));
        }
    }

private:
    static std::string file_words(const store::StudyRecord& study, std::size_t condition) {
        std::string words = condition_names(study)[condition];
        std::erase(words, ',');
        std::ranges::replace(words, ' ', '-');
        return store::file_name_for(words);
    }

    void write(const std::filesystem::path& path, const std::string& content) {
        out_.write(source_.selection.study, path, content);
    }

    void write_spec(const std::filesystem::path& folder, const std::string& name, const FigureSpec& spec) {
        try {
            Figure figure = draw_figure(source_, spec, {.stop = progress_.stop});
            std::erase_if(figure.panels, [](const auto& panel) { return !panel->message.empty(); });
            for (const auto& panel : figure.panels) {
                if (!panel->why_apart.empty()) {
                    notes_.insert(fmt::format("{}: {}", (folder / name).string(), panel->why_apart));
                }
            }
            if (!figure.panels.empty()) {
                write_figure(folder, name, figure, spec.page);
            }
        } catch (const InputError& error) {
            problems_.push_back(fmt::format("cannot draw the figure '{}': {}", name, error.what()));
        }
    }

    void write_figure(const std::filesystem::path& folder, const std::string& name, const Figure& figure,
                      const PageSetup& page) {
        for (const std::string_view format : figure_formats) {
            // A table may have the same name, and its CSV comes first.
            write(folder / fmt::format("{}{}.{}", name, format == "csv" ? "-plotted" : "", format),
                  painter_(figure, page, format));
        }
    }

    Source source_;
    ReportFolder out_;
    const Painter& painter_;
    const Progress& progress_;
    std::set<std::string> notes_;
    std::vector<std::string> problems_;
};

} // namespace

void write_report_files(const store::Workspace& workspace, const std::filesystem::path& out, const std::string& study,
                        const Painter& painter, const Progress& progress) {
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
    Reporter reporter(source, out, painter, progress);
    std::map<std::string, std::filesystem::path> folders;
    for (const store::StudyRecord* own : studies) {
        other_studies.erase(own->name);
        folders[own->name] = studies.size() > 1 ? store::file_name_for(own->name) : "";
        reporter.write_study(*own, folders[own->name]);
    }
    reporter.write_saved_figures(folders);
    reporter.finish(out, other_studies);
}

} // namespace eigenscope::results
