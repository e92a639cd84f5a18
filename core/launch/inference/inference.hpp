#pragma once

#include "core/launch/inference/text_engine.hpp"
#include "core/spec/pooling.hpp"
#include "core/store/computed_layers.hpp"

namespace eigenscope::launch {

struct FileToPredict {
    std::filesystem::path path;
    /// The columns as `--text` takes them. If there are none, the engine uses the run's own columns or guesses.
    std::vector<std::string> text_columns;
    bool skip_bad_rows = false;
};

struct TextToTry {
    std::string text;
    std::optional<std::string> text_pair;
};

/// What a model makes of one text.
struct TextReading {
    /// Why the model could not read the text. If this is set, the other fields are empty.
    std::optional<std::string> problem;
    /// The text's vector in each layer, from the lowest up.
    std::map<spec::Pooling, std::vector<std::vector<float>>> vectors;
    /// The prediction and its confidence need a trained head.
    std::string prediction;
    double confidence = store::undefined;
};

/// Runs the engine on the weights of a workspace's runs, for whatever the workspace does not hold. Every call waits for
/// the engine, so the window makes them on worker threads. It is thread-safe.
class Inference {
public:
    explicit Inference(store::Workspace workspace, std::filesystem::path engine = engine_program())
        : workspace_(std::move(workspace)), engine_(std::move(engine)) {}

    /// Writes the file of those layers, unless it exists. Throws InputError, with the engine's message, if that fails.
    void compute_layers(const store::ComputedLayers& layers, const Progress& progress);
    /// A function that calls `compute_layers`. It must not outlive this object.
    store::LayerProvider layer_provider() { return std::bind_front(&Inference::compute_layers, this); }

    /// Writes the output of `eigenscope predict` to `out` atomically, and returns the engine's notes. The engine's
    /// latest line is reported as progress. If the engine fails, it throws InputError with the engine's message.
    std::vector<std::string> predict_file(const std::string& run, const FileToPredict& file,
                                          const std::filesystem::path& out, const Progress& progress) const;

    /// Does what `eigenscope trace` does. Progress and errors are as for `predict_file`.
    void trace(const std::string& run, const Progress& progress) const;

    /// Does what `eigenscope export-model` does, with `--mix` if there is one. Progress and errors are as for
    /// `predict_file`.
    void export_model(const std::string& run, const std::filesystem::path& folder, std::optional<double> mix,
                      const Progress& progress) const;

    /// `step` is the run's first or last. The engine keeps the model loaded for the next text.
    TextReading read_text(const std::string& run, int step, const TextToTry& text, const std::stop_token& stop);

private:
    store::Workspace workspace_;
    std::filesystem::path engine_;
    TextEngine text_engine_{engine_, workspace_.path()};
    /// Only one engine computes layers at a time, so that a grid of maps does not load many models at once.
    std::timed_mutex layers_mutex_;
};

} // namespace eigenscope::launch
