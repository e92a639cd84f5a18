#include "core/study/file/input_paths.hpp"

#include "core/study/file/study_keys.hpp"

namespace eigenscope::study {
namespace {

struct PathVisitor {
    template <typename... Ignored>
    void key(const Ignored&... /*ignored*/) const {}
    template <typename... Ignored>
    void flag(const Ignored&... /*ignored*/) const {}

    void path(std::string_view /*key*/, std::string& path) const {
        if (path.starts_with('/')) {
            visit(path);
        }
    }

    void model(std::string_view key, std::string& model) const { path(key, model); }

    void model(std::string_view key, std::vector<std::string>& models) const {
        for (auto& model : models) {
            path(key, model);
        }
    }

    const std::function<void(std::string&)>& visit;
};

} // namespace

void for_each_input_path(StudyFile& study, const std::function<void(std::string&)>& visit) {
    const PathVisitor visitor{visit};
    top_level_keys(visitor, study);
    for (auto& task : study.tasks) {
        task_keys(visitor, task);
        for (auto& [name, split] : task.splits) {
            split_keys(visitor, split);
        }
    }
    for (auto& method : study.methods) {
        method_keys(visitor, method);
    }
    for (auto& entry : study.imports) {
        import_keys(visitor, entry);
    }
}

} // namespace eigenscope::study
