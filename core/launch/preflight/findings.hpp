#pragma once

#include "core/data/reader.hpp"
#include "core/spec/model_config.hpp"

#include <map>
#include <optional>
#include <string>
#include <vector>

// What the background check has learnt, as plain values that cross from its thread to the widgets.
namespace eigenscope::launch {

struct ModelFindings {
    /// Empty if there is an error.
    std::optional<spec::ModelConfig> config;
    std::string error;
};

struct OverviewLine {
    std::string caption;
    /// The values for the training and the evaluation rows. Either may be empty.
    std::string train;
    std::string eval;

    bool operator==(const OverviewLine&) const = default;
};

struct TaskFindings {
    std::optional<data::Preview> preview;
    /// The previewed file. Empty for a download, whose columns the catalogue fixes.
    std::string path;
    /// The kind that the task is scored as, which for a retention task may be recognised from its file.
    std::string kind;
    /// The kind that suits a training file of pairs, whatever the task states.
    std::string proposed_kind;
    bool fine_tune = true;
    std::vector<std::string> labels;
    std::string metric;
    std::vector<OverviewLine> overview;
    std::string error;
};

struct Findings {
    /// Keyed by the study's name for the model.
    std::map<std::string, ModelFindings> models;
    /// One entry for each task, in the study's order.
    std::vector<TaskFindings> tasks;
};

/// Whether a study can be launched, and what to tell the user.
struct Verdict {
    enum class State { checking, cancelled, incomplete, needs_download, refused, ready };

    State state = State::checking;
    std::string headline;
    std::string detail;
    std::vector<std::string> notes;
};

} // namespace eigenscope::launch
