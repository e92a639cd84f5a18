#include "core/results/predicting.hpp"

#include "core/analysis/projection/placement.hpp"
#include "core/base/files.hpp"
#include "core/base/process.hpp"
#include "core/base/strings.hpp"
#include "core/store/outputs.hpp"

#include <nlohmann/json.hpp>

#include <csignal>
#include <thread>

namespace eigenscope::results {
namespace {

/// Asks the engine once for each run and step.
class EngineReplies {
public:
    EngineReplies(const Source& source, const TextToTry& text, const Progress& progress)
        : source_(source), text_(text), progress_(progress) {}

    /// The reply has either "problem", or "cls" and "mean" by layer. After training it also has "prediction" and
    /// "confidence".
    const nlohmann::json& of(const std::string& run, int step) {
        const auto [known, is_new] = readings_.try_emplace({run, step});
        if (is_new) {
            progress_.advance(run_label(*source_.contents, source_.selection, run), 0, 0);
            nlohmann::json question{{"run", run}, {"step", step}, {"text", text_.text}};
            if (text_.text_pair) {
                question["text_pair"] = *text_.text_pair;
            }
            known->second = nlohmann::json::parse(source_.cache->text_engine().ask(question.dump(), progress_.stop));
        }
        return known->second;
    }

private:
    const Source& source_;
    const TextToTry& text_;
    const Progress& progress_;
    std::map<std::pair<std::string, int>, nlohmann::json> readings_;
};

std::optional<analysis::Point> place_on(const Source& source, const PanelSpec& map, const Panel& panel,
                                        EngineReplies& readings) {
    const VectorAddress address = map.address(source);
    const store::RunRecord& run = source.record(map.run);
    const bool has_weights = address.step == 0 || (address.step == run.total_steps && can_predict(source, map.run));
    if (panel.scatter.points.empty() || !has_weights || run.is_recorded()) {
        return std::nullopt;
    }
    const auto& reading = readings.of(map.run, address.step);
    const auto sample = source.cache->sample(address);
    if (reading.contains("problem") || sample->vectors.rows != panel.scatter.points.size()) {
        return std::nullopt;
    }
    const auto& layers = reading.at(std::string(spec::pooling_name(address.pooling)));
    const auto vector =
        (address.layer == top_layer ? layers.back() : layers.at(address.layer)).get<std::vector<float>>();
    return (map.quantity == "pca" ? analysis::place_by_projection
                                  : analysis::place_among_neighbours)(sample->vectors, panel.scatter.points, vector);
}

/// Reports the last line of the engine's log as progress until the engine ends. Kills it if a stop is requested.
Exit follow(const Process& engine, const std::filesystem::path& log, const Progress& progress) {
    constexpr auto interval = std::chrono::milliseconds(100);
    while (!progress.stop.stop_requested()) {
        if (const auto exit = engine.poll()) {
            return *exit;
        }
        if (progress.on_advance) {
            progress.on_advance(last_line(read_file(log)), 0, 0);
        }
        std::this_thread::sleep_for(interval);
    }
    engine.send(SIGKILL);
    return engine.wait();
}

} // namespace

bool can_predict(const Source& source, const std::string& run) {
    const store::RunRecord& record = source.record(run);
    return record.status == store::Status::finished && !record.scores.empty() &&
           (record.configuration.imported ||
            std::filesystem::exists(source.cache->workspace().run(run).checkpoint_path())) &&
           !record.is_recorded();
}

std::vector<std::string> predict_file(const Source& source, const std::string& run, const FileToPredict& file,
                                      const std::filesystem::path& out, const Progress& progress) {
    store::guard_output(out, {file.path});
    std::vector<std::string> arguments{"predict", "--model", source.cache->workspace().run(run).path()};
    std::ranges::for_each(file.text_columns, [&](const std::string& name) { arguments.push_back("--text=" + name); });
    if (file.skip_bad_rows) {
        arguments.emplace_back("--skip-bad-rows");
    }
    arguments.insert(arguments.end(), {"--", file.path});
    std::vector<std::string> notes;
    replace_file(out, [&](const std::filesystem::path& partial) {
        const std::filesystem::path log = partial.string() + ".log";
        write_file(log, "");
        const Exit exit = follow(Process({source.cache->engine(), arguments, log, partial}), log, progress);
        const Reply reply{.exit = exit, .errors = read_file(log)};
        std::filesystem::remove(log);
        throw_if_cancelled(progress.stop);
        if (exit.status != 0 || exit.signal != 0) {
            throw InputError("{}", exit.signal != 0 ? reply.complaint() : last_line(reply.errors));
        }
        std::ranges::copy_if(split(reply.errors, '\n'), std::back_inserter(notes),
                             [&](const std::string& line) { return line.starts_with(file.path.filename().string()); });
    });
    return notes;
}

TypedText try_text(const Source& source, const TextToTry& text, const std::vector<PanelSpec>& maps, const Figure& shown,
                   const Progress& progress) {
    EngineReplies readings(source, text, progress);
    TypedText typed;
    for (const std::string& run : leading_runs(*source.contents, source.selection)) {
        auto& prediction = typed.predictions.emplace_back(run_label(*source.contents, source.selection, run));
        if (!can_predict(source, run)) {
            prediction.words = source.record(run).status == store::Status::finished ? "(no weights)" : "(not finished)";
            continue;
        }
        const auto& reading = readings.of(run, source.record(run).total_steps);
        prediction.words =
            reading.contains("problem") ? '(' + reading.value("problem", "") + ')' : reading.value("prediction", "");
        if (reading.contains("confidence") && reading.at("confidence").is_number()) {
            prediction.confidence = reading.at("confidence");
        }
    }
    for (std::size_t map = 0; map < std::min(maps.size(), shown.panels.size()); ++map) {
        typed.places.push_back(place_on(source, maps[map], *shown.panels[map], readings));
    }
    return typed;
}

} // namespace eigenscope::results
