#pragma once

// What tables, figures and the window all call metrics, models and splits.

#include "core/store/study_record.hpp"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace eigenscope::results {

/// Within a phrase: "accuracy", "macro F1".
inline std::string metric_words(const std::string& metric) {
    static const std::map<std::string, std::string> words = {
        {"f1", "F1"}, {"macro_f1", "macro F1"}, {"micro_f1", "micro F1"}, {"mcc", "MCC"}};
    return words.contains(metric) ? words.at(metric) : metric;
}

/// At the start of a label: "Accuracy", "Macro F1".
inline std::string metric_title(const std::string& metric) {
    std::string title = metric_words(metric);
    if (!title.empty() && title[0] >= 'a' && title[0] <= 'z') {
        title[0] += 'A' - 'a';
    }
    return title;
}

/// Each of the study's models without its owner or folder, which would put a user's name into figures, unless that is
/// all that tells two apart.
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

/// "eval", and then the further splits, without the held-out rows.
template <typename Value>
std::vector<std::string> compared_splits(const std::map<std::string, Value>& by_split) {
    std::vector<std::string> names = {"eval"};
    for (const auto& [name, value] : by_split) {
        if (name != "eval" && name != "holdout") {
            names.push_back(name);
        }
    }
    return names;
}

} // namespace eigenscope::results
