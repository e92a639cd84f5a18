#pragma once

#include "core/study/file/destination.hpp"
#include "core/study/file/study_file.hpp"
#include "widgets/form/draft.hpp"

#include <QWidget>

namespace eigenscope::form {

/// Chooses where runs train (this machine, Slurm or a server), and edits the settings. `on` and `slurm` must outlive
/// it.
class DestinationFields : public QWidget {
public:
    DestinationFields(Draft& draft, std::string& on, study::SlurmSettings& slurm);

private:
    QWidget* server_fields(Draft& draft, std::string& on);

    /// Remembers the typed host while another destination is chosen.
    study::Destination destination_;
};

} // namespace eigenscope::form
