#pragma once

#include "core/study/file/destination.hpp"
#include "core/study/file/study_file.hpp"
#include "widgets/form/draft.hpp"

#include <QWidget>

namespace eigenscope::form {

/// This machine, Slurm or a server, and the settings of what is chosen. The values must outlive it.
class DestinationFields : public QWidget {
public:
    DestinationFields(Draft& draft, std::string& on, study::SlurmSettings& slurm);

private:
    QWidget* server_fields(Draft& draft, std::string& on);

    /// Keeps a host while another place is chosen.
    study::Destination destination_;
};

} // namespace eigenscope::form
