#include "widgets/form/destination_fields.hpp"

#include "core/study/file/slurm_settings.hpp"
#include "widgets/form/field_grid.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QRadioButton>

namespace eigenscope::form {
namespace {

/// Adds a field whose key is checked in isolation, so that it never shows another field's error.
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
    auto* fields = new FieldGrid(draft, study::KeyTable::slurm);
    fields->setObjectName("slurm");
    const auto add = [&](FieldSpec spec, auto key) { add_slurm_field(*fields, std::move(spec), slurm, key); };
    add({"partition", "Partition", "the cluster's default"}, &Keys::partition);
    add({"gpus", "GPUs per run", "none"}, &Keys::gpus);
    add({"cpus", "Cores per run", "the partition's default"}, &Keys::cpus);
    add({"memory", "Memory per run", "the partition's default"}, &Keys::memory);
    add({"time", "Time limit", "the partition's default"}, &Keys::time);
    add({"concurrency", "Runs at once", "no limit"}, &Keys::concurrency);
    add({"max_submitted", "Max. queued jobs", "no limit"}, &Keys::max_submitted);
    add({"checkpoint_seconds", "Seconds to checkpoint", "up to 120"}, &Keys::checkpoint_seconds);
    add({"options", "Other sbatch options", "--account=NAME, --qos=NAME", std::nullopt, FieldGrid::columns},
        &Keys::options);
    return fields;
}

} // namespace

DestinationFields::DestinationFields(Draft& draft, std::string& on, study::SlurmSettings& slurm)
    : destination_(study::split_destination(on)) {
    auto* choice = new QWidget;
    choice->setObjectName("on");
    choice->setToolTip("<p>In a study file: <code>on</code></p>");
    auto* row = new QHBoxLayout(choice);
    row->setContentsMargins({});
    row->setSpacing(16);
    auto* server = server_fields(draft, on);
    auto* hand_over = new QCheckBox("Submit to Slurm there");
    hand_over->setObjectName("slurm_on_server");
    hand_over->setToolTip("<p>For a cluster's login node. In a study file: <code>on = \"slurm:HOST\"</code></p>");
    hand_over->setChecked(destination_.slurm);
    auto* fields = slurm_fields(draft, slurm);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    for (auto* part : std::initializer_list<QWidget*>{choice, server, hand_over, fields}) {
        column->addWidget(part);
    }
    const auto show_fields = [=, this, &slurm] {
        server->setVisible(destination_.over_ssh);
        hand_over->setVisible(destination_.over_ssh);
        // Slurm settings that have values stay visible, since they are checked and saved for any destination.
        fields->setVisible(destination_.slurm || slurm != study::SlurmSettings());
    };
    show_fields();
    const auto choose = [=, this, &on, &draft](bool over_ssh, bool on_slurm) {
        destination_.over_ssh = over_ssh;
        destination_.slurm = on_slurm;
        hand_over->setChecked(on_slurm);
        on = destination_.text();
        show_fields();
        Q_EMIT draft.edited();
    };
    const auto add_choice = [&](const char* name, const char* text, bool chosen, const std::function<void()>& act) {
        auto* button = new QRadioButton(text);
        button->setObjectName(name);
        button->setChecked(chosen);
        row->addWidget(button);
        connect(button, &QRadioButton::clicked, this, act);
    };
    add_choice("on_local", "On this machine", !destination_.over_ssh && !destination_.slurm,
               [=] { choose(false, false); });
    add_choice("on_slurm", "On a Slurm cluster", !destination_.over_ssh && destination_.slurm,
               [=] { choose(false, true); });
    add_choice("on_ssh", "On a server, over SSH", destination_.over_ssh, [=, this] {
        choose(true, destination_.slurm);
        server->findChild<QLineEdit*>("host")->setFocus();
    });
    connect(hand_over, &QCheckBox::clicked, this, [=](bool checked) { choose(true, checked); });
    row->addStretch(1);
}

QWidget* DestinationFields::server_fields(Draft& draft, std::string& on) {
    auto* fields = new FieldGrid(draft);
    fields->setObjectName("server");
    const auto add = [&](FieldSpec spec, std::string& value, void (*check)(const std::string&)) {
        const auto assign = [this, &value, &on](const std::string& text) {
            value = text;
            on = destination_.text();
        };
        const auto tip = QString("<p>%1</p><p>In a study file: <code>on = \"ssh:HOST:FOLDER\"</code></p>")
                             .arg(QString::fromStdString(spec.help));
        auto* field = fields->add_bound(std::move(spec), {[&value] { return value; }, assign});
        field->setToolTip(tip);
        field->set_check([this, &value, check] {
            if (destination_.over_ssh) {
                check(value);
            }
            return std::string();
        });
    };
    add({"host", "Host", "gpu, or me@gpu.example.org", std::nullopt, 2,
         "The host as you would give it to ssh. Your keys and ~/.ssh/config apply"},
        destination_.host, study::check_host);
    add({"host_folder", "Workspace on the host", "a folder in ~/eigenscope-workspaces", std::nullopt, 2,
         "An absolute path on the host, or one relative to your home folder there"},
        destination_.folder, study::check_host_folder);
    return fields;
}

} // namespace eigenscope::form
