#include "widgets/pages/typed_text.hpp"

#include "widgets/pages/example_details.hpp"

namespace eigenscope::widgets {
namespace {

using TextReader = std::function<const launch::TextReading&(const std::string& run, int step)>;

/// The text's vector on that map. It is empty where there are no weights to compute it from.
std::vector<float> vector_on(const results::Source& source, const results::PanelSpec& map, const TextReader& read) {
    const results::VectorAddress address = map.address(source);
    const store::RunRecord& run = source.record(map.run);
    const bool has_weights =
        address.step == 0 || (address.step == run.total_steps && has_final_weights(source, map.run));
    if (!has_weights || run.is_recorded() || run.is_opened() || source.cache->sample(address)->vectors.empty()) {
        return {};
    }
    const launch::TextReading& reading = read(map.run, address.step);
    if (reading.problem) {
        return {};
    }
    const auto& layers = reading.vectors.at(address.pooling);
    const auto& vector = address.layer == results::top_layer ? layers.back() : layers.at(address.layer);
    return std::ranges::all_of(vector, [](float value) { return std::isfinite(value); }) ? vector
                                                                                         : std::vector<float>();
}

QString typed_html(const results::Source& source, const results::PanelSpec& map, const std::string& text,
                   const TextReader& read) {
    std::vector<Neighbourhood> models;
    for (const auto& [label, own] : results::maps_like(source, map)) {
        if (const std::vector<float> vector = vector_on(source, own, read); !vector.empty()) {
            models.push_back({label, results::nearest_examples(source, own.address(source), vector)});
        }
    }
    return neighbours_html(text, models, *source.cache->rows(source.member(map.run).rows(map.split)));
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
        if (!has_final_weights(source, run)) {
            prediction.words = source.record(run).status == store::Status::finished ? "(no weights)" : "(not finished)";
            continue;
        }
        const launch::TextReading& reading = read(run, source.record(run).total_steps);
        prediction.words = reading.problem ? '(' + *reading.problem + ')' : reading.prediction;
        prediction.confidence = reading.confidence;
    }
    for (std::size_t map = 0; map < std::min(maps.size(), shown.panels.size()); ++map) {
        const analysis::Map& points = shown.panels[map]->scatter.points;
        const std::vector<float> vector = points.empty() ? std::vector<float>() : vector_on(source, maps[map], read);
        typed.places.emplace_back();
        typed.neighbours.emplace_back();
        if (const results::VectorAddress address = maps[map].address(source);
            !vector.empty() && source.cache->sample(address)->vectors.rows == points.size()) {
            typed.places.back() =
                analysis::find_projection(maps[map].quantity)
                    .place(source.cache->sample(address)->vectors, points, vector, maps[map].distance());
            typed.neighbours.back() = results::nearest_examples(source, address, vector);
        }
    }
    if (!maps.empty()) {
        typed.html = typed_html(source, maps[std::min<std::size_t>(1, maps.size() - 1)], text.text, read);
    }
    return typed;
}

} // namespace eigenscope::widgets
