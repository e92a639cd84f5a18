#pragma once

#include "core/launch/preflight/findings.hpp"

#include <QObject>
#include <filesystem>

namespace eigenscope::form {

/// What all parts of the form share about the study being edited. Each part holds its own values.
class Draft : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    /// Where relative paths start: the study file's folder.
    const std::filesystem::path& folder() const { return folder_; }
    void set_folder(std::filesystem::path folder) { folder_ = std::move(folder); }
    /// A typed path as a study file's reader would resolve it. Empty stays empty.
    std::string absolute(const std::string& typed) const;

    const launch::Findings& findings() const { return findings_; }
    void set_findings(launch::Findings findings);
    /// The configurations of those of the study's models that are known so far.
    std::vector<spec::ModelConfig> models() const;

Q_SIGNALS:
    void edited();
    /// In place of `edited`, for an edit that the user may want to undo. `what` is "the task rte".
    void removed(const QString& what);
    void findings_changed();

private:
    std::filesystem::path folder_;
    launch::Findings findings_;
};

} // namespace eigenscope::form
