#include "core/results/recipes/figure_spec.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/results/recipes/spec_json.hpp"
#include "core/spec/splits.hpp"

#include <algorithm>

namespace eigenscope::results {
namespace {

std::filesystem::path figure_folder(const store::Workspace& workspace) {
    return workspace.path() / "figures";
}

} // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunSelection, study, condition, shown, left_out)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PageSetup, width_cm, height_cm, font_points, serif, dpi)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PanelSpec, kind, quantity, run, minus, step, layer, split, pooling,
                                                smoothing, log, scaling, centred, bars, eigenvalues, colour_by,
                                                all_rows, title, x_label, y_label, x_minimum, x_maximum, y_minimum,
                                                y_maximum, all_seeds, task, regions)

namespace {

/// With `with_defaults`, the panel also has the settings of projections that were not given.
SpecJson panel_json(const PanelSpec& panel, bool with_defaults = false) {
    SpecJson json = panel;
    for (const analysis::ProjectionSetting& setting : analysis::projection_settings()) {
        const bool given = panel.projection_settings.contains(setting.name);
        if (given || (with_defaults && setting.in_figures)) {
            const spec::Value& value = given ? panel.projection_settings.at(setting.name) : setting.default_value;
            std::visit(
                [&]<typename Type>(const Type& own) {
                    if constexpr (!std::is_same_v<Type, std::monostate>) {
                        json[setting.name] = own;
                    }
                },
                value);
        }
    }
    return json;
}

PanelSpec panel_from(const SpecJson& json) {
    refuse_unknown_keys(json, panel_json({}, true));
    auto panel = json.get<PanelSpec>();
    for (const analysis::ProjectionSetting& setting : analysis::projection_settings()) {
        if (const auto value = json.find(setting.name); value != json.end()) {
            panel.projection_settings[setting.name] = !setting.choices.empty() ? spec::Value(value->get<std::string>())
                                                      : std::holds_alternative<double>(setting.default_value)
                                                          ? spec::Value(value->get<double>())
                                                          : spec::Value(value->get<std::int64_t>());
        }
    }
    return panel;
}

} // namespace

void to_json(SpecJson& json, const FigureSpec& spec) {
    SpecJson panels = SpecJson::array();
    std::ranges::for_each(spec.panels, [&](const PanelSpec& panel) { panels.push_back(panel_json(panel)); });
    json = {{"name", spec.name},     {"scope", spec.selection}, {"panels", panels},       {"columns", spec.columns},
            {"labels", spec.labels}, {"page", spec.page},       {"methods", spec.methods}};
}

void from_json(const SpecJson& given, FigureSpec& spec) {
    SpecJson json = FigureSpec();
    json.update(given);
    std::vector<PanelSpec> panels;
    std::ranges::transform(given.at("panels").get<std::vector<SpecJson>>(), std::back_inserter(panels), panel_from);
    spec = {json["name"],
            json["scope"],
            panels,
            json["columns"],
            json["labels"],
            json["page"],
            json["methods"].get<decltype(spec.methods)>()};
}

Query PanelSpec::query(std::string_view name) const {
    return {std::string(name), split.empty() ? spec::eval_split : split,
            pooling.empty() ? spec::Pooling::cls : spec::pooling_named(pooling), layer};
}

VectorAddress PanelSpec::address(const std::string& id, int snapshot) const {
    const Query where = query({});
    return {id, snapshot, where.split, where.pooling, layer, all_rows};
}

VectorAddress PanelSpec::address(const Source& source) const {
    const Member member = source.member(run);
    return on_study_rows(*source.cache, member, address(run, member.stored.snapshot_at(step)));
}

analysis::Distance PanelSpec::distance() const {
    return analysis::metric_in(analysis::find_projection(quantity).resolved(projection_settings));
}

std::string PanelSpec::projection_key() const {
    const analysis::Projection& projection = analysis::find_projection(quantity);
    const spec::Values values = projection.resolved(projection_settings);
    std::string key = projection.name;
    for (const analysis::ProjectionSetting& setting : projection.settings) {
        key += setting.in_figures ? '/' + spec::value_text(values.at(setting.name)) : "";
    }
    return key;
}

std::string figure_text(const FigureSpec& spec) {
    SpecJson json{{"format_version", store::format_version}};
    json.update(SpecJson(spec));
    const SpecJson defaults = PanelSpec{.kind = {}};
    for (SpecJson& panel : json["panels"]) {
        for (const auto& item : defaults.items()) {
            if (panel[item.key()] == item.value()) {
                panel.erase(item.key());
            }
        }
    }
    return json.dump(2) + '\n';
}

void save_figure(const store::Workspace& workspace, const FigureSpec& spec) {
    write_file(figure_folder(workspace) / (store::file_name_for(spec.name) + ".json"), figure_text(spec));
}

std::vector<std::filesystem::path> figure_files(const store::Workspace& workspace) {
    std::vector<std::filesystem::path> files;
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(figure_folder(workspace), missing)) {
        if (entry.path().extension() == ".json") {
            files.push_back(entry.path());
        }
    }
    std::ranges::sort(files);
    return files;
}

FigureSpec read_figure(const std::filesystem::path& path) {
    return parse_figure(read_file(path), path);
}

FigureSpec parse_figure(const std::string& text, const std::filesystem::path& origin) {
    try {
        SpecJson json = SpecJson::parse(text);
        store::check_version(json.value("format_version", store::format_version), origin.filename());
        json.erase("format_version");
        refuse_unknown_keys(json, FigureSpec());
        refuse_unknown_keys(json.at("scope"), RunSelection());
        refuse_unknown_keys(json.value("page", SpecJson::object()), PageSetup());

        auto spec = json.get<FigureSpec>();
        if (spec.page.width_cm < 1 || spec.page.font_points < 1 || spec.page.dpi < 1) {
            throw InputError("width_cm, font_points and dpi must be at least 1");
        }
        return spec;
    } catch (const std::exception& error) {
        throw InputError("cannot use the figure recipe {}: {}", origin.string(), error.what());
    }
}

} // namespace eigenscope::results
