#include "core/study/tasks/task_naming.hpp"

#include "core/base/strings.hpp"
#include "core/store/run_plan.hpp"

namespace eigenscope::study {

std::string task_name_for(const std::filesystem::path& path, const std::vector<TaskEntry>& others) {
    const auto whole = path.has_filename() ? path : path.parent_path();
    const auto stem = whole.filename().string().substr(0, whole.filename().string().find('.'));
    const bool names_a_split = stem.starts_with("train") || stem == "dev" || stem == "eval" || stem == "test";
    const auto wanted = names_a_split ? ascii_lower(whole.parent_path().filename().string()) : stem;
    const auto is_taken = [&](const std::string& name) {
        return name == store::general_set || name == store::general_holdout_set ||
               std::ranges::count(others, name, &TaskEntry::name) > 0;
    };
    std::string name = wanted;
    for (int number = 2; is_taken(name); ++number) {
        name = fmt::format("{}-{}", wanted, number);
    }
    return name;
}

} // namespace eigenscope::study
