#include "app/commands/commands.hpp"
#include "app/commands/embedding_options.hpp"
#include "app/terminal.hpp"
#include "core/analysis/measures/class_geometry.hpp"
#include "core/analysis/measures/measures.hpp"
#include "core/analysis/neighbours.hpp"
#include "core/analysis/projection/map_quality.hpp"
#include "core/analysis/projection/projection.hpp"
#include "core/base/files.hpp"
#include "core/results/display/table.hpp"
#include "core/results/wording/lists.hpp"
#include "core/store/outputs.hpp"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <cmath>
#include <memory>

namespace eigenscope::app {
namespace {

struct AnalyzeOptions {
    EmbeddingOptions input;
    std::string reference;
    bool json = false;
};

struct ProjectOptions {
    EmbeddingOptions input;
    std::string out;
    std::string method = analysis::default_projection().name;
    /// The settings that were given.
    spec::Values settings;
};

std::string analysis_json(const analysis::Spectrum& spectrum, const analysis::MeasureValues& values) {
    nlohmann::ordered_json json{{"n", spectrum.rows}, {"d", spectrum.columns}};
    for (const analysis::Measure& measure : analysis::measures()) {
        if (!values.contains(measure.name)) {
            continue;
        }
        const std::size_t last_word = measure.name.rfind('_') + 1;
        // A measure such as "gm_5" is nested in the JSON, as ["gm"]["5"].
        auto& field = measure.name.find_first_not_of("0123456789", last_word) == std::string::npos
                          ? json[measure.name.substr(0, last_word - 1)][measure.name.substr(last_word)]
                          : json[measure.name];
        field = values.at(measure.name);
    }
    json["eigenvalues"] = spectrum.gram;
    json["centred_eigenvalues"] = spectrum.centred;
    return json.dump(2) + '\n';
}

std::string analysis_lines(const analysis::Spectrum& spectrum, const analysis::MeasureValues& values) {
    std::string text =
        fmt::format("{:<22}{}\n{:<22}{}\n", "Rows (n)", spectrum.rows, "Dimensions (d)", spectrum.columns);
    for (const analysis::Measure& measure : analysis::measures()) {
        if (const auto value = values.find(measure.name); value != values.end()) {
            text += fmt::format("{:<22}{}\n", measure.title,
                                std::isnan(value->second) ? "not applicable" : fmt::format("{:.5g}", value->second));
        }
    }
    return text;
}

void analyze(const AnalyzeOptions& options) {
    const Progress progress = terminal_progress();
    const store::EmbeddingSet set = options.input.read(progress);
    const Matrix& vectors = options.input.vectors_of(set, options.input.file);
    if (vectors.rows < vectors.columns) {
        progress.note(fmt::format("there are fewer rows (n = {}) than dimensions (d = {}), which caps the rank",
                                  vectors.rows, vectors.columns));
    }
    analysis::MeasureValues values;
    if (!options.reference.empty()) {
        const store::EmbeddingSet before =
            study::read_embeddings(options.reference, options.input.split, {}, {}, progress);
        if (before.row.size() == set.row.size() && before.row != set.row) {
            throw InputError("{} and {} hold different rows of their source, so they cannot be compared",
                             options.reference, options.input.file);
        }
        values = analysis::measure(analysis::Basis::reference,
                                   {.vectors = &vectors,
                                    .before = &options.input.vectors_of(before, options.reference),
                                    .progress = progress});
    }
    const analysis::Spectrum spectrum = analysis::spectrum(vectors);
    const Matrix logits = analysis::logits_by_label(set.logits, set.logit_names, set.label_names);
    for (const auto basis : {analysis::Basis::spectrum, analysis::Basis::vectors, analysis::Basis::classes}) {
        if (basis != analysis::Basis::classes || !set.label_names.empty()) {
            values.merge(analysis::measure(basis, {&spectrum, &vectors, set.label, &logits, nullptr, progress}));
        }
    }
    print(options.json ? analysis_json(spectrum, values) : analysis_lines(spectrum, values));
}

void project(const ProjectOptions& options) {
    store::guard_output(options.out, {options.input.file, options.input.labels});
    const Progress progress = terminal_progress();
    const store::EmbeddingSet set = options.input.read(progress);
    const Matrix& vectors = options.input.vectors_of(set, options.input.file);
    const analysis::Projection& projection = analysis::find_projection(options.method);
    const spec::Values settings = projection.resolved(options.settings);
    const analysis::Projected projected = projection.project({vectors, settings, {}, progress});
    const analysis::Map& map = projected.points;
    std::string summary = fmt::format("n = {}{}{}", vectors.rows, projected.note.empty() ? "" : ", ", projected.note);
    const bool labelled = !options.input.labels.empty() && !set.label_names.empty();
    std::string csv = labelled ? "x,y,label\n" : "x,y\n";
    for (std::size_t row = 0; row < map.size(); ++row) {
        const int label = labelled ? set.label[row] : -1;
        csv += fmt::format("{},{}{}{}\n", map[row].x, map[row].y, labelled ? "," : "",
                           label >= 0 ? csv_field(set.label_names[label]) : "");
    }
    write_file(options.out, csv);

    if (std::ranges::count(map, analysis::Point()) == std::ssize(map)) {
        summary += "; all rows are the same, so every point lies at the origin";
    } else if (const auto trust = analysis::trustworthiness({vectors, analysis::metric_in(settings)}, map, progress);
               trust.k > 0) {
        summary +=
            fmt::format(", trustworthiness {:.3f} (k = {}, on {} rows)", trust.value, trust.k, trust.scored_rows);
    }
    progress.note(summary);
}

template <typename Given, typename Stored>
CLI::Option* add_setting(CLI::App& command, const analysis::ProjectionSetting& setting, spec::Values& settings) {
    std::string flag = "--" + setting.name;
    std::ranges::replace(flag, '_', '-');
    return command.add_option_function<Given>(
        flag, [&settings, name = setting.name](const Given& value) { settings[name] = static_cast<Stored>(value); },
        setting.help);
}

void add_project_command(CLI::App& program) {
    std::vector<std::string> names;
    std::vector<std::string> titles;
    for (const analysis::Projection& projection : analysis::projections()) {
        names.push_back(projection.name);
        titles.push_back(projection.title);
    }
    const auto mapped = std::make_shared<ProjectOptions>();
    CLI::App* command =
        program.add_subcommand("project", "Project embeddings to two dimensions with " + results::listed(titles, "or"));
    mapped->input.add_to(*command);
    command->option_defaults()->always_capture_default();
    command->add_option("--out", mapped->out, "The CSV file to write: x, y and any --labels, with rows in input order")
        ->required();
    command->add_option("--method", mapped->method, "The projection method")->check(CLI::IsMember(names));
    for (const analysis::ProjectionSetting& setting : analysis::projection_settings()) {
        if (!setting.choices.empty()) {
            add_setting<std::string, std::string>(*command, setting, mapped->settings)
                ->check(CLI::IsMember(setting.choices))
                ->default_str(std::get<std::string>(setting.default_value));
            continue;
        }
        const auto add = std::holds_alternative<double>(setting.default_value)
                             ? add_setting<double, double>
                             : add_setting<std::uint64_t, std::int64_t>;
        add(*command, setting, mapped->settings)->default_str(spec::value_text(setting.default_value));
    }
    command->callback([mapped] { project(*mapped); });
}

} // namespace

void add_analysis_commands(CLI::App& program) {
    const auto measured = std::make_shared<AnalyzeOptions>();
    CLI::App* command =
        program.add_subcommand("analyze", "Measure the eigenvalue spectrum and collapse of an embeddings file");
    measured->input.add_to(*command);
    command->add_option("--reference", measured->reference,
                        "Embeddings of the same rows before fine-tuning; adds measures of how far they moved");
    command->add_flag("--json", measured->json, "Print JSON, which also lists the eigenvalues");
    command->callback([measured] { analyze(*measured); });

    add_project_command(program);
}

} // namespace eigenscope::app
