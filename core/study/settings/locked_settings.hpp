#pragma once

#include "core/store/study_record.hpp"
#include "core/study/settings/method_settings.hpp"

namespace eigenscope::study {

/// What a method keeps from the study's earlier launch.
struct KeptSettings {
    /// The fewest keys that a study file would have to state to get that launch's settings from today's defaults.
    spec::Values values;
    /// Whether the method used the study's learning rates at that launch, which it then keeps doing.
    bool shares_rates = false;
};

/// The settings that a stored study resolved to. They take the place of today's defaults, as a lock file's versions do.
class LockedSettings {
public:
    /// Locks nothing.
    LockedSettings() = default;
    explicit LockedSettings(const store::StudyRecord& stored);

    /// A method that is new to the study keeps the training settings of the others, so that the results are comparable.
    KeptSettings of(const TaskEntry& task, const MethodEntry& method, const std::string& model_name,
                    const spec::ModelConfig& model) const;

    /// For [storage] and [bias]: the stored values of the keys that the study left to their defaults.
    const spec::Values& storage() const { return storage_; }
    const spec::Values& bias() const { return bias_; }

private:
    struct Series {
        store::SeriesSettings stored;
        /// Indices into the source's tasks and methods.
        std::size_t task;
        std::size_t method;
    };

    const Series* nearest(const TaskEntry& task, const MethodEntry& method, const std::string& model_name,
                          const spec::ModelConfig& model) const;
    spec::Values departures_of(const Series& series, const spec::ModelConfig& model) const;

    StudyFile source_;
    std::vector<Series> series_;
    spec::Values storage_;
    spec::Values bias_;
};

/// Returns a note on which settings differ from the current defaults and how to switch to those, or an empty string if
/// none differs.
std::string kept_settings_note(const std::string& subject, const spec::Values& kept, const spec::Values& today);

} // namespace eigenscope::study
