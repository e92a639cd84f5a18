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

    /// The study file's folder, against which relative paths are resolved.
    const std::filesystem::path& folder() const { return folder_; }
    void set_folder(std::filesystem::path folder) { folder_ = std::move(folder); }
    /// Resolves a typed path as the study file's reader would. An empty path stays empty.
    std::string absolute(const std::string& typed) const;

    const launch::Findings& findings() const { return findings_; }
    void set_findings(launch::Findings findings);
    /// The configurations of the study's models, for as many as have been looked up so far, as its tasks use them.
    std::vector<spec::ModelConfig> models() const;

Q_SIGNALS:
    void edited();
    /// Emitted instead of `edited` for a removal that can be undone. `what` is a phrase such as "the task rte".
    void removed(const QString& what);
    void findings_changed();

private:
    std::filesystem::path folder_;
    launch::Findings findings_;
};

} // namespace eigenscope::form
