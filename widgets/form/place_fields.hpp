#pragma once

#include "core/study/study_file.hpp"
#include "widgets/form/draft.hpp"

#include <QWidget>

namespace eigenscope::form {

/// This machine or Slurm, and the keys of [slurm] while that is chosen. The values must outlive it.
class PlaceFields : public QWidget {
public:
    PlaceFields(Draft& draft, std::string& on, study::SlurmSettings& slurm);
};

} // namespace eigenscope::form
