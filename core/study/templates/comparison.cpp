#include "core/study/templates/comparison.hpp"

#include "core/base/audience.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/hub/model.hpp"
#include "core/spec/model_config.hpp"
#include "core/store/workspace.hpp"
#include "core/study/plan/tuned_model.hpp"
#include "core/study/tasks/retention_tasks.hpp"
#include "core/study/tasks/task_naming.hpp"

#include <algorithm>

namespace eigenscope::study {

namespace fs = std::filesystem;

namespace {

struct NamedModel {
    /// A hub id, or the absolute path of a folder.
    std::string place;
    std::string name;
};

NamedModel exported_run(const fs::path& run_folder, const fs::path& workspace, const ExportRun& export_run) {
    const store::RunRecord run = store::RunFolder(run_folder).read();
    if (run.status != store::Status::finished) {
        throw InputError("the run {} is {}, and only a finished run can be compared", run.id,
                         store::status_name(run.status));
    }
    const std::string name = fmt::format("{}-{}", run.methods_text(), run.id.substr(0, 6));
    const fs::path folder = store::Workspace::create(workspace).path() / "compared" / store::file_name_for(name);
    if (!fs::exists(folder)) {
        // The folder appears whole or not at all.
        const fs::path partial = folder.string() + ".partial";
        fs::remove_all(partial);
        export_run(run_folder, partial);
        fs::rename(partial, folder);
    }
    return {folder, name};
}

NamedModel named_model(const std::string& given, const fs::path& workspace, const ExportRun& export_run) {
    if (store::RunFolder(given).exists()) {
        return exported_run(given, workspace, export_run);
    }
    if (fs::exists(given)) {
        const fs::path folder = fs::canonical(given);
        return {folder, folder.filename()};
    }
    if (const fs::path run = workspace / "runs" / given; store::RunFolder(run).exists()) {
        return exported_run(run, workspace, export_run);
    }
    if (!hub::is_hub_id(given)) {
        throw InputError("there is no folder {}, and it is not a hub id", given);
    }
    return {given, given.substr(given.find('/') + 1)};
}

/// Models of one name, such as two checkpoint-500 folders, also get their owner's or parent folder's.
void tell_apart(std::vector<NamedModel>& models) {
    const std::vector<NamedModel> given = models;
    for (NamedModel& model : models) {
        if (std::ranges::count(given, model.place, &NamedModel::place) > 1) {
            throw InputError("{} is named twice among the tuned models", model.place);
        }
        if (std::ranges::count(given, model.name, &NamedModel::name) > 1) {
            model.name = (fs::path(model.place).parent_path().filename() / model.name).string();
        }
    }
    for (std::size_t index = 0; index < models.size(); ++index) {
        if (std::ranges::count(std::span(models).first(index), models[index].name, &NamedModel::name) > 0) {
            models[index].name += fmt::format(" ({})", index + 1);
        }
    }
}

TaskEntry general_texts(const fs::path& workspace) {
    const fs::path file = store::Workspace::create(workspace).path() / "compared" / "general-texts.tsv";
    if (!fs::exists(file)) {
        write_public_file(file, general_texts_table());
    }
    return {.name = "general texts",
            .eval = file,
            .columns = {.text = {"text"}, .ignore_labels = true, .header = true, .quoted = false}};
}

/// Labels are used only if every row has one that can be read as a class, since no text should be left out for them.
TaskEntry users_texts(const Comparison& asked, const Progress& progress) {
    const fs::path file = fs::absolute(asked.texts).lexically_normal();
    TaskEntry labelled{
        .name = task_name_for(file, {}), .kind = analysis::probe_kind().name, .eval = file, .columns = asked.reading};
    TaskEntry bare = labelled;
    bare.columns.ignore_labels = true;
    if (asked.reading.label || asked.reading.ignore_labels) {
        return labelled;
    }
    // Read here first, a bad file gets advice in the command's own flags.
    const std::size_t texts = data::read_dataset(file, bare.columns, progress).examples.size();
    try {
        const Progress quiet{.stop = progress.stop};
        const std::size_t with_labels = read_tasks({.tasks = {labelled}}, quiet).front().eval->labels.size();
        if (with_labels >= texts) {
            return labelled;
        }
        progress.note(fmt::format("{}: {} no label, so labels are not used; --label keeps the labelled rows alone.",
                                  file.filename().string(), counted(texts - with_labels, "row has", "rows have")));
    } catch (const InputError&) {
        progress.note(fmt::format("{}: Read the texts without labels; --label names a column of classes.",
                                  file.filename().string()));
    }
    return bare;
}

/// The most tokens that every model reads. A model that could take more is held to what BERT takes.
int common_length(const PlannedModel& base, const std::vector<NamedModel>& tuned, const Progress& progress) {
    int length = std::min(512, base.config.max_tokens);
    for (const NamedModel& model : tuned) {
        concerning(model.name, [&] {
            const auto folder = described_folder(model.place, base.reference.folder, progress);
            length = std::min(length, spec::read_checked_config(folder).max_tokens);
        });
    }
    return length;
}

} // namespace

StudyFile comparison_study(const Comparison& asked, const fs::path& workspace, const ExportRun& export_run,
                           const Progress& progress) {
    StudyFile study;
    if (!asked.texts.empty()) {
        study.tasks.push_back(users_texts(asked, progress));
    }
    NamedModel base = named_model(asked.base, workspace, export_run);
    base.place = is_trainer_folder(base.place) ? final_checkpoint(base.place).string() : base.place;
    std::vector<NamedModel> tuned;
    std::vector<std::string> names;
    std::ranges::transform(asked.tuned, std::back_inserter(tuned),
                           [&](const std::string& given) { return named_model(given, workspace, export_run); });
    for (NamedModel& model : tuned) {
        // Hub ids often repeat the base's, which would fill every sentence and legend.
        constexpr std::size_t long_name = 30;
        if (model.name.size() > std::max(long_name, base.name.size() + 3) && model.name.starts_with(base.name + '-')) {
            model.name.erase(0, base.name.size() + 1);
        }
    }
    tell_apart(tuned);
    for (const NamedModel& model : tuned) {
        study.imports.push_back(
            {.method = names.emplace_back(model.name), .head_labels = asked.head_labels, .tuned = model.place});
    }
    const Progress quiet{.on_advance = progress.on_advance, .stop = progress.stop};
    const int length = common_length(open_model(base.place, quiet), tuned, quiet);
    study.models = {base.place};
    study.training = {{"max_length", {asked.max_length.value_or(length)}},
                      {"precision", {asked.precision}},
                      {"device", {asked.device}}};
    if (study.tasks.empty()) {
        study.tasks.push_back(general_texts(workspace));
    }
    for (const std::string& given : asked.retention) {
        const fs::path file = fs::absolute(given).lexically_normal();
        study.tasks.push_back({.name = task_name_for(file, study.tasks), .eval = file, .fine_tune = false});
    }
    const std::string subject =
        names.size() > 2 ? fmt::format("{} and {} more", names.front(), names.size() - 1) : join(names, " and ");
    study.name = asked.name.empty() ? fmt::format("{} against {}, on {}", subject, base.name, study.tasks.front().name)
                                    : asked.name;
    return study;
}

} // namespace eigenscope::study
