#include "app/commands/commands.hpp"
#include "app/commands/embedding_options.hpp"
#include "app/terminal.hpp"
#include "core/analysis/directprobe/direct_probe.hpp"
#include "core/base/strings.hpp"
#include "core/data/labels/labels.hpp"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <memory>

namespace eigenscope::app {
namespace {

struct DirectProbeOptions {
    EmbeddingOptions input;
    std::string predict;
    std::string predict_split;
    std::string predict_labels;
    bool json = false;
};

using DirectProbeReport = nlohmann::ordered_json;

std::string label_name(const store::EmbeddingSet& set, int label) {
    return label < std::ssize(set.label_names) ? set.label_names[label] : std::to_string(label);
}

DirectProbeReport cluster_report(const analysis::DirectProbe& clustering, const store::EmbeddingSet& set,
                                 const Matrix& vectors) {
    DirectProbeReport report{{"n", vectors.rows},
                             {"d", vectors.columns},
                             {"clusters", clustering.clusters.size()},
                             {"cluster_labels", DirectProbeReport::array()},
                             {"cluster_sizes", DirectProbeReport::array()},
                             {"assignment", clustering.assignment},
                             {"distances", DirectProbeReport::array()},
                             {"conflicts", clustering.conflicts},
                             {"tolerance", clustering.tolerance},
                             {"notes", clustering.notes}};
    for (const auto& cluster : clustering.clusters) {
        report["cluster_labels"].push_back(label_name(set, cluster.label));
        report["cluster_sizes"].push_back(cluster.size);
    }
    for (const auto& [a, b, distance] : clustering.distances) {
        report["distances"].push_back({{"a", a}, {"b", b}, {"distance", distance}});
    }
    return report;
}

/// Labels are matched by name, since two files may number them differently.
void add_predictions(DirectProbeReport& report, const std::vector<analysis::NearestHull>& nearest,
                     const store::EmbeddingSet& queries) {
    std::size_t labelled = 0;
    std::size_t right = 0;
    auto predictions = DirectProbeReport::array();
    for (std::size_t row = 0; row < nearest.size(); ++row) {
        const std::string label = report["cluster_labels"][nearest[row].cluster];
        predictions.push_back(
            {{"label", label}, {"cluster", nearest[row].cluster}, {"distance", nearest[row].distance}});
        if (queries.label[row] >= 0) {
            ++labelled;
            right += data::label_key(label) == data::label_key(label_name(queries, queries.label[row])) ? 1 : 0;
        }
    }
    report["predictions"] = predictions;
    report["accuracy"] = labelled == 0 ? DirectProbeReport() : DirectProbeReport(static_cast<double>(right) / labelled);
}

std::string probe_lines(const DirectProbeReport& report, const analysis::DirectProbe& clustering) {
    std::string text;
    const auto line = [&](std::string_view caption, const auto& value) {
        text += fmt::format("{:<22}{}\n", caption, value);
    };
    line("Rows (n)", report["n"].get<std::size_t>());
    line("Dimensions (d)", report["d"].get<std::size_t>());
    line("Clusters", clustering.clusters.size());
    std::map<std::string, std::vector<std::size_t>> sizes;
    for (std::size_t cluster = 0; cluster < clustering.clusters.size(); ++cluster) {
        sizes[report["cluster_labels"][cluster]].push_back(clustering.clusters[cluster].size);
    }
    for (const auto& [label, rows] : sizes) {
        line("  " + label + ' ',
             fmt::format("{}, the largest with {}", rows.size(), counted(std::ranges::max(rows), "row")));
    }
    if (!clustering.distances.empty()) {
        double sum = 0;
        for (const auto& pair : clustering.distances) {
            sum += pair.distance;
        }
        const auto [least, most] = std::ranges::minmax(clustering.distances, {}, &analysis::ClusterDistance::distance);
        line("Hull distances", fmt::format("min {:.5g}, mean {:.5g}, max {:.5g}", least.distance,
                                           sum / clustering.distances.size(), most.distance));
    }
    if (report.contains("accuracy")) {
        line("Nearest-hull accuracy", report["accuracy"].is_null()
                                          ? "no labels to compare with; --json lists the predictions"
                                          : fmt::format("{:.2f}%", 100 * report["accuracy"].get<double>()));
    }
    return text;
}

void run_direct_probe(const DirectProbeOptions& options) {
    const Progress progress = terminal_progress();
    const auto set = options.input.read(progress);
    if (std::ranges::none_of(set.label, [](int label) { return label >= 0; })) {
        throw InputError("{} has no labels; give them with --labels, as a .npy vector, a text file with one per line, "
                         "or a table",
                         options.input.file);
    }
    const Matrix& vectors = options.input.vectors_of(set, options.input.file);
    // The file to predict is read first, so that a mistake in it is reported before the slow clustering.
    store::EmbeddingSet queries;
    if (!options.predict.empty()) {
        // A class of the first file, such as NA, must not be read as a missing label in this file.
        auto reading = options.input.reading;
        reading.kept_labels.insert(reading.kept_labels.end(), set.label_names.begin(), set.label_names.end());
        queries =
            study::read_embeddings(options.predict, options.predict_split, options.predict_labels, reading, progress);
        if (const auto columns = options.input.vectors_of(queries, options.predict).columns;
            columns != vectors.columns) {
            throw InputError("{} has {}, but {} has {}", options.predict, counted(columns, "dimension"),
                             options.input.file, vectors.columns);
        }
    }
    const auto clustering = analysis::direct_probe(vectors, set.label, progress);
    for (const auto& note : clustering.notes) {
        progress.note(note);
    }
    auto report = cluster_report(clustering, set, vectors);
    if (!options.predict.empty()) {
        const Matrix& asked = options.input.vectors_of(queries, options.predict);
        add_predictions(report, analysis::nearest_hulls(vectors, clustering, asked, progress), queries);
    }
    print(options.json ? report.dump(-1, ' ', false, DirectProbeReport::error_handler_t::replace) + '\n'
                       : probe_lines(report, clustering));
}

} // namespace

void add_direct_probe_command(CLI::App& program) {
    const auto options = std::make_shared<DirectProbeOptions>();
    CLI::App* command = program.add_subcommand(
        "directprobe", "Group labelled embeddings into convex clusters with DirectProbe, and measure their distances");
    options->input.add_to(*command);
    auto* predict = command->add_option("--predict", options->predict,
                                        "A second embeddings file, whose rows get the label of the nearest cluster");
    command
        ->add_option("--predict-split", options->predict_split,
                     "The split to read if the --predict file is a run's snapshot")
        ->needs(predict);
    command
        ->add_option("--predict-labels", options->predict_labels,
                     "The true labels of the --predict file, to compute accuracy")
        ->needs(predict);
    command->add_flag("--json", options->json, "Print JSON, which also lists each row's cluster and every distance");
    command->callback([options] { run_direct_probe(*options); });
}

} // namespace eigenscope::app
