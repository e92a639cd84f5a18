#include "core/results/recipes/region_names.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/store/format.hpp"

#include <nlohmann/json.hpp>

namespace eigenscope::results {

namespace {

std::filesystem::path region_names_path(const store::Workspace& workspace, const std::string& study) {
    return workspace.path() / "figures" / "regions" / (store::file_name_for(study) + ".json");
}

} // namespace

RegionNames region_names(const store::Workspace& workspace, const std::string& study) {
    const auto path = region_names_path(workspace, study);
    if (std::error_code unreadable; !std::filesystem::exists(path, unreadable)) {
        return {};
    }
    try {
        const auto json = nlohmann::json::parse(read_file(path));
        store::check_version(json.at("format_version"), path);
        return json.at("names");
    } catch (const nlohmann::json::exception& error) {
        throw InputError("{} is damaged: {}. Mend it, or delete it to get the usual labels back", path.string(),
                         error.what());
    }
}

void rename_region(const store::Workspace& workspace, const std::string& study, const std::string& words,
                   const std::string& name) {
    RegionNames names = region_names(workspace, study);
    names[words] = name;
    std::erase_if(names, [](const auto& own) { return own.first == own.second; });
    write_file(region_names_path(workspace, study),
               nlohmann::json{{"format_version", store::format_version}, {"names", names}}.dump(2) + '\n');
}

} // namespace eigenscope::results
