#include "widgets/pages/typed_text.hpp"

namespace eigenscope::widgets {
namespace {

using TextReader = std::function<const launch::TextReading&(const std::string& run, int step)>;

std::optional<analysis::Point> place_on(const results::Source& source, const results::PanelSpec& map,
                                        const results::Panel& panel, const TextReader& read) {
    const results::VectorAddress address = map.address(source);
    const store::RunRecord& run = source.record(map.run);
    const bool has_weights = address.step == 0 || (address.step == run.total_steps && can_predict(source, map.run));
    if (panel.scatter.points.empty() || !has_weights || run.is_recorded()) {
        return std::nullopt;
    }
    const launch::TextReading& reading = read(map.run, address.step);
    const auto sample = source.cache->sample(address);
    if (reading.problem || sample->vectors.rows != panel.scatter.points.size()) {
        return std::nullopt;
    }
    const auto& layers = reading.vectors.at(address.pooling);
    const auto& vector = address.layer == results::top_layer ? layers.back() : layers.at(address.layer);
    if (!std::ranges::all_of(vector, [](float value) { return std::isfinite(value); })) {
        return std::nullopt;
    }
    return analysis::find_projection(map.quantity).place(sample->vectors, panel.scatter.points, vector);
}

} // namespace

TypedText try_text(const results::Source& source, launch::Inference& inference, const launch::TextToTry& text,
                   const std::vector<results::PanelSpec>& maps, const results::Figure& shown,
                   const Progress& progress) {
    // The engine is asked once for each run and step.
    std::map<std::pair<std::string, int>, launch::TextReading> readings;
    const TextReader read = [&](const std::string& run, int step) -> const launch::TextReading& {
        const auto [known, is_new] = readings.try_emplace({run, step});
        if (is_new) {
            progress.advance(run_label(*source.contents, source.selection, run), 0, 0);
            known->second = inference.read_text(run, step, text, progress.stop);
        }
        return known->second;
    };
    TypedText typed;
    for (const std::string& run : leading_runs(*source.contents, source.selection)) {
        auto& prediction = typed.predictions.emplace_back(run_label(*source.contents, source.selection, run));
        if (!can_predict(source, run)) {
            prediction.words = source.record(run).status == store::Status::finished ? "(no weights)" : "(not finished)";
            continue;
        }
        const launch::TextReading& reading = read(run, source.record(run).total_steps);
        prediction.words = reading.problem ? '(' + *reading.problem + ')' : reading.prediction;
        prediction.confidence = reading.confidence;
    }
    for (std::size_t map = 0; map < std::min(maps.size(), shown.panels.size()); ++map) {
        typed.places.push_back(place_on(source, maps[map], *shown.panels[map], read));
    }
    return typed;
}

} // namespace eigenscope::widgets
