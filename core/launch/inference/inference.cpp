#include "core/launch/inference/inference.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/launch/inference/patient_lock.hpp"
#include "core/store/outputs.hpp"

#include <nlohmann/json.hpp>

#include <csignal>
#include <thread>

namespace eigenscope::launch {
namespace {

/// Reports the last line of the engine's log as progress until the engine ends. Kills it if a stop is requested.
Exit follow_log(const Process& engine, const std::filesystem::path& log, const Progress& progress) {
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

/// Runs the engine with its standard output in `output`, and returns what it wrote to its standard error. Throws
/// InputError with the engine's message if it fails.
std::string run_engine(const std::filesystem::path& engine, const std::vector<std::string>& arguments,
                       const std::filesystem::path& log, const std::filesystem::path& output,
                       const Progress& progress) {
    write_file(log, "");
    const Exit exit = follow_log(Process({engine, arguments, log, output}), log, progress);
    const Reply reply{.exit = exit, .errors = read_file(log)};
    std::filesystem::remove(log);
    throw_if_cancelled(progress.stop);
    if (exit.status != 0 || exit.signal != 0) {
        throw InputError("{}", exit.signal != 0 ? reply.complaint() : last_line(reply.errors));
    }
    return reply.errors;
}

} // namespace

void Inference::trace(const std::string& run, const Progress& progress) const {
    run_engine(engine_, {"trace", "--", workspace_.run(run).path()}, workspace_.cache_folder() / (run + "-trace.log"),
               "/dev/null", progress);
}

void Inference::export_model(const std::string& run, const std::filesystem::path& folder, std::optional<double> mix,
                             const Progress& progress) const {
    std::vector<std::string> arguments{"export-model", "--out=" + folder.string()};
    if (mix) {
        arguments.push_back(fmt::format("--mix={}", *mix));
    }
    arguments.insert(arguments.end(), {"--", workspace_.run(run).path()});
    run_engine(engine_, arguments, workspace_.cache_folder() / (run + "-export.log"), "/dev/null", progress);
}

void Inference::compute_layers(const store::ComputedLayers& layers, const Progress& progress) {
    const auto lock = lock_unless_stopped(layers_mutex_, progress.stop);
    const std::filesystem::path out = layers.path_in(workspace_);
    if (std::filesystem::exists(out)) {
        return;
    }
    if (workspace_.read_run(layers.run).is_recorded()) {
        throw InputError("the run {} was recorded from another program, so there are no weights to compute these "
                         "vectors from; record it with `layers` to keep lower layers",
                         layers.run);
    }
    const std::filesystem::path log = std::filesystem::path(out).replace_extension("log");
    write_file(log, "");
    const Process engine({.program = engine_,
                          .arguments = {"layers", "--", workspace_.run(layers.run).path(), std::to_string(layers.step),
                                        layers.split, out},
                          .log = log});
    const std::stop_callback cancel(progress.stop, [&engine] { engine.send(SIGTERM); });
    if (const Exit exit = engine.wait(); exit.status != 0 || exit.signal != 0) {
        throw_if_cancelled(progress.stop);
        throw InputError("cannot compute these vectors from the weights: {}", trimmed(read_file(log)));
    }
    std::filesystem::remove(log);
}

std::vector<std::string> Inference::predict_file(const std::string& run, const FileToPredict& file,
                                                 const std::filesystem::path& out, const Progress& progress) const {
    store::guard_output(out, {file.path});
    std::vector<std::string> arguments{"predict", "--model", workspace_.run(run).path()};
    std::ranges::for_each(file.text_columns, [&](const std::string& name) { arguments.push_back("--text=" + name); });
    if (file.skip_bad_rows) {
        arguments.emplace_back("--skip-bad-rows");
    }
    arguments.insert(arguments.end(), {"--", file.path});
    std::vector<std::string> notes;
    replace_file(out, [&](const std::filesystem::path& partial) {
        const auto errors = run_engine(engine_, arguments, partial.string() + ".log", partial, progress);
        std::ranges::copy_if(split(errors, '\n'), std::back_inserter(notes),
                             [&](const std::string& line) { return line.starts_with(file.path.filename().string()); });
    });
    return notes;
}

TextReading Inference::read_text(const std::string& run, int step, const TextToTry& text, const std::stop_token& stop) {
    nlohmann::json question{{"run", run}, {"step", step}, {"text", text.text}};
    if (text.text_pair) {
        question["text_pair"] = *text.text_pair;
    }
    const auto answer = nlohmann::json::parse(text_engine_.ask(question.dump(), stop));
    if (answer.contains("problem")) {
        return {.problem = answer.value("problem", "")};
    }
    // JSON has null in place of a number that is not finite.
    const auto number = [](const nlohmann::json& value) {
        return value.is_number() ? value.get<double>() : store::undefined;
    };
    TextReading reading{.prediction = answer.value("prediction", ""),
                        .confidence = number(answer.value("confidence", nlohmann::json()))};
    for (const spec::Pooling pooling : spec::poolings) {
        for (const auto& layer : answer.at(spec::pooling_name(pooling))) {
            std::ranges::transform(layer, std::back_inserter(reading.vectors[pooling].emplace_back()), number);
        }
    }
    return reading;
}

} // namespace eigenscope::launch
