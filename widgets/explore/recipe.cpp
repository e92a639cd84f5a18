#include "widgets/explore/recipe.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace eigenscope::widgets {
namespace {

template <typename Type, typename = void>
struct RecipeSerializer : nlohmann::adl_serializer<Type> {};

using RecipeJson = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, std::int64_t,
                                        std::uint64_t, double, std::allocator, RecipeSerializer>;

template <typename Type>
struct RecipeSerializer<std::optional<Type>> {
    static void to_json(RecipeJson& json, const std::optional<Type>& value) {
        json = value ? RecipeJson(*value) : RecipeJson();
    }
    static void from_json(const RecipeJson& json, std::optional<Type>& value) {
        value = json.is_null() ? std::nullopt : std::optional(json.get<Type>());
    }
};

/// People edit recipes, and a misspelt key would otherwise do nothing.
void refuse_unknown_keys(const RecipeJson& given, const RecipeJson& defaults) {
    std::vector<std::string> known;
    for (const auto& item : defaults.items()) {
        known.push_back(item.key());
    }
    for (const auto& item : given.items()) {
        if (!defaults.contains(item.key())) {
            throw InputError("{}", unknown_name_message("key", item.key(), known));
        }
    }
}

std::filesystem::path recipe_folder(const store::Workspace& workspace) {
    return workspace.path() / "figures";
}

} // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Scope, study, condition, shown, left_out)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PageSetup, width_cm, height_cm, font_points, serif, dpi)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PanelRecipe, kind, quantity, run, minus, step, layer, split, pooling,
                                                smoothing, log, scaling, centred, bars, eigenvalues, colour_by,
                                                all_rows, perplexity, seed, title, x_label, y_label, x_minimum,
                                                x_maximum, y_minimum, y_maximum)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Recipe, name, scope, panels, columns, labels, page, methods)

Place PanelRecipe::place(const std::string& id, int snapshot) const {
    if (!pooling.empty() && pooling != "cls" && pooling != "mean") {
        throw InputError("{}", unknown_name_message("pooling", pooling, {"cls", "mean"}));
    }
    return {id, snapshot, split.empty() ? "eval" : split, pooling.empty() ? "cls" : pooling, layer, all_rows};
}

std::string recipe_text(const Recipe& recipe) {
    RecipeJson json{{"format_version", store::format_version}};
    json.update(RecipeJson(recipe));
    const RecipeJson defaults = PanelRecipe{.kind = {}};
    for (RecipeJson& panel : json["panels"]) {
        for (const auto& item : defaults.items()) {
            if (panel[item.key()] == item.value()) {
                panel.erase(item.key());
            }
        }
    }
    return json.dump(2) + '\n';
}

void save_recipe(const store::Workspace& workspace, const Recipe& recipe) {
    write_file(recipe_folder(workspace) / (store::file_name_for(recipe.name) + ".json"), recipe_text(recipe));
}

std::vector<std::filesystem::path> recipe_files(const store::Workspace& workspace) {
    std::vector<std::filesystem::path> files;
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(recipe_folder(workspace), missing)) {
        if (entry.path().extension() == ".json") {
            files.push_back(entry.path());
        }
    }
    std::ranges::sort(files);
    return files;
}

Recipe read_recipe(const std::filesystem::path& path) {
    return parse_recipe(read_file(path), path);
}

Recipe parse_recipe(const std::string& text, const std::filesystem::path& origin) {
    try {
        RecipeJson json = RecipeJson::parse(text);
        store::check_version(json.value("format_version", store::format_version), origin.filename());
        json.erase("format_version");
        refuse_unknown_keys(json, Recipe());
        refuse_unknown_keys(json.at("scope"), Scope());
        refuse_unknown_keys(json.value("page", RecipeJson::object()), PageSetup());
        for (const RecipeJson& panel : json.at("panels")) {
            refuse_unknown_keys(panel, PanelRecipe());
        }
        auto recipe = json.get<Recipe>();
        if (recipe.page.width_cm < 1 || recipe.page.font_points < 1 || recipe.page.dpi < 1) {
            throw InputError("width_cm, font_points and dpi must be at least 1");
        }
        return recipe;
    } catch (const std::exception& error) {
        throw InputError("cannot use the figure recipe {}: {}", origin.string(), error.what());
    }
}

} // namespace eigenscope::widgets
