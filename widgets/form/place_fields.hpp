#pragma once

#include "core/study/place.hpp"
#include "core/study/study_file.hpp"
#include "widgets/form/draft.hpp"

#include <QWidget>

namespace eigenscope::form {

/// This machine, Slurm or a server, and the settings of what is chosen. The values must outlive it.
class PlaceFields : public QWidget {
public:
    PlaceFields(Draft& draft, std::string& on, study::SlurmSettings& slurm);

private:
    QWidget* server_fields(Draft& draft, std::string& on);

    /// Keeps a host while another place is chosen.
    study::Place place_;
};

} // namespace eigenscope::form
