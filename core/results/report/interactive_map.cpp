#include "core/results/report/interactive_map.hpp"

#include "core/results/examples/examples.hpp"
#include "core/results/figures/draw.hpp"
#include "core/results/recipes/layouts.hpp"
#include "core/results/wording/escaping.hpp"

#include <nlohmann/json.hpp>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <cmath>

namespace eigenscope::resources {
extern const char* const report_style;
extern const char* const map_style;
extern const char* const map_script;
} // namespace eigenscope::resources

namespace eigenscope::results {

namespace {

/// Larger maps are thinned, which keeps the page small enough to send.
constexpr std::size_t most_page_points = 20'000;
constexpr std::size_t most_page_maps = 9;

/// Coordinates are whole numbers, with the map's longer side scaled to 10,000.
nlohmann::json frame_json(const Panel& panel, const std::vector<std::uint32_t>& shown) {
    const auto [low, high] = analysis::bounds_of(panel.scatter.points);
    const double scale = 10'000 / std::max({high.x - low.x, high.y - low.y, 1e-20F});
    const auto across = [&](analysis::Point point) { return std::lround((point.x - (low.x + high.x) / 2) * scale); };
    const auto up = [&](analysis::Point point) { return std::lround((point.y - (low.y + high.y) / 2) * scale); };
    nlohmann::json frame{{"title", panel.title}, {"note", panel.note}, {"regions", nlohmann::json::array()}};
    for (const std::uint32_t point : shown) {
        frame["x"].push_back(across(panel.scatter.points[point]));
        frame["y"].push_back(up(panel.scatter.points[point]));
    }
    for (const RegionLabel& region : panel.scatter.regions) {
        if (!region.text.empty()) {
            frame["regions"].push_back({{"x", across(region.place)},
                                        {"y", up(region.place)},
                                        {"bandwidth", std::lround(region.bandwidth * scale)},
                                        {"text", region.text}});
        }
    }
    return frame;
}

/// What all frames share: each point's row, colour and, if asked for, text.
nlohmann::json points_json(const Panel& panel, const std::vector<std::uint32_t>& shown, Texts texts) {
    constexpr std::size_t most_bytes = 600;
    const Scatter& scatter = panel.scatter;
    nlohmann::json points{{"keys", nlohmann::json::array()}};
    for (const Key& key : scatter.keys | std::views::take(scatter.keys.size() - (scatter.answers.empty() ? 0 : 1))) {
        points["keys"].push_back({{"label", key.label}, {"colour", key.colour}});
    }
    if (panel.scale) {
        points["scale"] = {{"label", panel.scale->label}, {"low", panel.scale->low}, {"high", panel.scale->high}};
    }
    for (const std::uint32_t point : shown) {
        const store::Row& row = scatter.rows->at(scatter.examples[point]);
        points["rows"].push_back(row.row);
        points["values"].push_back(panel.scale ? panel.values[point] : scatter.groups[point]);
        if (texts == Texts::included) {
            const std::string text = example_text(row);
            points["texts"].push_back(text.size() > most_bytes
                                          ? text.substr(0, std::min(text.rfind(' ', most_bytes), most_bytes)) + "…"
                                          : text);
        }
    }
    return points;
}

std::string script_hash() {
    const std::string_view script = resources::map_script;
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(script.data()), script.size(), digest.data());
    std::array<unsigned char, 2 * SHA256_DIGEST_LENGTH> encoded{};
    return {encoded.begin(), encoded.begin() + EVP_EncodeBlock(encoded.data(), digest.data(), digest.size())};
}

} // namespace

std::string interactive_map(const Source& source, Texts texts, const Progress& progress) {
    std::vector<std::string> runs = leading_runs(*source.contents, source.selection);
    runs.resize(std::min(runs.size(), most_page_maps));
    const auto pooling = shown_pooling_of(records_of(*source.contents, groups_of(*source.contents, source.selection)));
    nlohmann::json data;
    std::vector<std::int64_t> examples;
    for (PanelSpec spec : before_and_after(*source.contents, source.selection, runs).panels) {
        spec.pooling = spec::pooling_name(pooling);
        const Panel panel = draw_panel(source, spec, progress);
        if (panel.scatter.points.empty() || (!examples.empty() && panel.scatter.examples != examples)) {
            continue;
        }
        const std::vector<std::uint32_t> shown = analysis::sampled_rows(panel.scatter.points.size(), most_page_points);
        if (examples.empty()) {
            examples = panel.scatter.examples;
            data = points_json(panel, shown, texts);
        }
        data["frames"].push_back(frame_json(panel, shown));
    }
    const std::string json = data.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    return examples.empty()
               ? ""
               : fmt::format(
                     "<div class=\"map\" data-map=\"{}\"><noscript>This map needs JavaScript.</noscript></div>\n",
                     html_text(json));
}

std::string web_page(std::string_view title, std::string_view body, bool has_maps) {
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:{}">
<title>{}</title>
<style>
{}{}</style>
</head>
<body>
{}{}</body>
</html>
)",
                       has_maps ? fmt::format("; script-src 'sha256-{}'", script_hash()) : "", title,
                       resources::report_style, has_maps ? resources::map_style : "", body,
                       has_maps ? fmt::format("<script>{}</script>\n", resources::map_script) : "");
}

} // namespace eigenscope::results
