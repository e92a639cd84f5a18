#include "widgets/form/place_fields.hpp"

#include "core/study/slurm_settings.hpp"
#include "widgets/form/field_grid.hpp"

#include <QBoxLayout>
#include <QRadioButton>

namespace eigenscope::form {
namespace {

/// Has the field show what is wrong with its own key, whatever the others hold.
template <typename Value>
void add_slurm_field(FieldGrid& fields, FieldSpec spec, study::SlurmSettings& slurm,
                     Value study::SlurmSettings::* key) {
    fields.add(std::move(spec), slurm.*key)->set_check([&slurm, key] {
        study::SlurmSettings alone;
        alone.*key = slurm.*key;
        study::check_table(alone);
        return std::string();
    });
}

FieldGrid* slurm_fields(Draft& draft, study::SlurmSettings& slurm) {
    using Keys = study::SlurmSettings;
    auto* fields = new FieldGrid(draft);
    fields->setObjectName("slurm");
    const auto add = [&](FieldSpec spec, auto key) { add_slurm_field(*fields, std::move(spec), slurm, key); };
    add({"partition", "Partition", "Several may be listed with commas", "the cluster's default"}, &Keys::partition);
    add({"gpus", "GPUs a run", "1, or a type and a count such as a100:1. A run uses one", "none"}, &Keys::gpus);
    add({"cpus", "Cores a run", "The engine takes as many threads", "the partition's default"}, &Keys::cpus);
    add({"memory", "Memory a run", "Such as 16G", "the partition's default"}, &Keys::memory);
    add({"time", "Time limit", "Of each job: minutes, H:MM:SS or D-HH:MM. A longer run checkpoints and is requeued",
         "the partition's default"},
        &Keys::time);
    add({"concurrency", "Runs at once", "The most of this study's runs that train at a time", "no limit"},
        &Keys::concurrency);
    add({"max_submitted", "Most jobs queued", "The cluster's limit on your jobs. The other runs are submitted later",
         "no limit"},
        &Keys::max_submitted);
    add({"checkpoint_seconds", "Seconds to checkpoint", "How long before the time limit a run begins to save itself",
         "up to 120"},
        &Keys::checkpoint_seconds);
    add({"options", "Further sbatch options", "Long options, with commas between them", "--account=NAME, --qos=NAME",
         std::nullopt, FieldGrid::columns},
        &Keys::options);
    return fields;
}

} // namespace

PlaceFields::PlaceFields(Draft& draft, std::string& on, study::SlurmSettings& slurm) {
    auto* choice = new QWidget;
    choice->setObjectName("on");
    choice->setToolTip("<p>In a study file: <code>on</code></p>");
    auto* row = new QHBoxLayout(choice);
    row->setContentsMargins({});
    row->setSpacing(16);
    auto* fields = slurm_fields(draft, slurm);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(choice);
    column->addWidget(fields);
    // Settings that are there stay in sight, since they are checked and saved either way.
    const auto show_fields = [&on, &slurm, fields] {
        fields->setVisible(on == "slurm" || slurm != study::SlurmSettings());
    };
    show_fields();

    for (const bool on_slurm : {false, true}) {
        auto* button = new QRadioButton(on_slurm ? "On a Slurm cluster" : "On this machine");
        button->setObjectName(on_slurm ? "on_slurm" : "on_local");
        button->setChecked(on_slurm == (on == "slurm"));
        row->addWidget(button);
        connect(button, &QRadioButton::clicked, this, [&on, &draft, on_slurm, show_fields] {
            on = on_slurm ? "slurm" : "";
            show_fields();
            Q_EMIT draft.edited();
        });
    }
    row->addStretch(1);
}

} // namespace eigenscope::form
