#pragma once

// The names of metrics, models and splits that tables, figures and the window share.

#include "core/analysis/tasks/task_kind.hpp"
#include "core/base/strings.hpp"
#include "core/spec/splits.hpp"
#include "core/store/study_record.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace eigenscope::results {

/// A metric's name for the start of a label: "Accuracy", "Macro F1".
inline std::string metric_title(const std::string& metric) {
    const auto found = std::ranges::find(analysis::all_metrics(), metric, &analysis::QuantityInfo::name);
    return found == analysis::all_metrics().end() ? metric : found->title;
}

/// A metric's name for use within a phrase: "accuracy", "macro F1", "MCC".
inline std::string metric_words(const std::string& metric) {
    const std::string title = metric_title(metric);
    const bool is_word = title.size() > 1 && title[1] >= 'a' && title.find('\'') == std::string::npos;
    return is_word ? ascii_lower(title.substr(0, 1)) + title.substr(1) : title;
}

/// Each model's name without its owner or folder, which would put a user's name into figures. Models keep their full
/// names if their short names would be the same.
inline std::map<std::string, std::string> short_model_names(const store::StudyRecord& study) {
    std::map<std::string, std::string> names;
    std::map<std::string, int> uses;
    for (const store::Condition& condition : study.conditions) {
        if (!names.contains(condition.model)) {
            const std::filesystem::path path = std::filesystem::path(condition.model).lexically_normal();
            ++uses[names[condition.model] = (path.has_filename() ? path : path.parent_path()).filename().string()];
        }
    }
    for (auto& [model, name] : names) {
        name = uses.at(name) > 1 ? model : name;
    }
    return names;
}

/// Returns "eval" and then the further splits, without the held-out split.
template <typename Value>
std::vector<std::string> compared_splits(const std::map<std::string, Value>& by_split) {
    std::vector<std::string> names = {spec::eval_split};
    for (const auto& [name, value] : by_split) {
        if (spec::is_further_split(name)) {
            names.push_back(name);
        }
    }
    return names;
}

/// Returns "n = 256", or "n = 256 < d = 768" if the number of rows caps the rank.
inline std::string rows_note(std::size_t rows, std::size_t dimensions) {
    return rows < dimensions ? fmt::format("n = {} < d = {}", rows, dimensions) : fmt::format("n = {}", rows);
}

} // namespace eigenscope::results
