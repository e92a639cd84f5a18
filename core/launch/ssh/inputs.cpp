#include "core/launch/ssh/inputs.hpp"

#include "core/base/audience.hpp"
#include "core/data/retrieval/beir.hpp"
#include "core/launch/preflight/downloads.hpp"
#include "core/launch/ssh/agreement.hpp"
#include "core/spec/sentence_model.hpp"
#include "core/study/file/destination.hpp"
#include "core/study/file/input_paths.hpp"

namespace eigenscope::launch::ssh {

namespace fs = std::filesystem;

namespace {

std::string sent_prefix(const store::Mirror& copy) {
    return fmt::format("{}/{}", copy.folder_on_host(), sent_files_folder);
}

/// Matches hidden files, and the files that only a Trainer needs in order to resume.
bool is_never_read(const fs::path& path) {
    const auto name = path.filename().string();
    return name.starts_with('.') || name == "optimizer.pt" || name == "scheduler.pt" || name.starts_with("rng_state");
}

void add_file(Inputs& inputs, const fs::path& file) {
    if (!fs::is_regular_file(file)) {
        throw InputError("{} is no regular file, so it cannot be sent to a host; save its content to one",
                         file.string());
    }
    if (inputs.files.insert(file.lexically_normal().relative_path()).second) {
        inputs.bytes += fs::file_size(file);
        inputs.are_public = inputs.are_public && is_public(file);
    }
}

void add_path(Inputs& inputs, fs::path path) {
    // One file of a BEIR folder's qrels stands for the whole folder.
    if (path.parent_path().filename() == "qrels" && data::find_beir_files(path)) {
        path = path.parent_path().parent_path();
    }
    // A path may lead into an archive.
    while (!fs::exists(path)) {
        path = path.parent_path();
    }
    if (!fs::is_directory(path)) {
        add_file(inputs, path);
        return;
    }
    inputs.folders.insert(path.relative_path());
    for (fs::recursive_directory_iterator entry(path, fs::directory_options::follow_directory_symlink), end;
         entry != end; ++entry) {
        if (is_never_read(entry->path())) {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file()) {
            add_file(inputs, entry->path());
        }
    }
}

/// Adds only the files that are loaded, since a model's folder often holds checkpoints and weights in several formats.
void add_model(Inputs& inputs, const study::PlannedModel& model) {
    const fs::path encoder = model.reference.folder;
    auto files = hub::weight_files(encoder);
    for (const auto& name : model.tokenizer.files()) {
        files.push_back(encoder / name);
    }
    // The host joins an adapter with its base model again, and downloads that model if it comes from the hub.
    for (const auto& file : files) {
        const auto own = model.joined.empty() ? file : fs::read_symlink(file);
        const auto holds_it = [&](const fs::path& folder) { return fs::equivalent(folder, own.parent_path()); };
        if (model.joined.empty() || std::ranges::any_of(model.joined, holds_it)) {
            add_file(inputs, own);
        }
    }
    for (const auto& folder :
         model.joined.empty() ? std::vector{fs::path(model.reference.name), encoder} : model.joined) {
        inputs.folders.insert(folder.relative_path());
        for (const auto& name : spec::sentence_module_files(folder)) {
            add_file(inputs, folder / name);
        }
        for (const auto& entry : fs::directory_iterator(folder)) {
            if (entry.path().extension() == ".json" && entry.is_regular_file()) {
                add_file(inputs, entry.path());
            }
        }
    }
}

} // namespace

Inputs inputs_of(const study::Plan& plan) {
    Inputs inputs;
    for (const auto& model : plan.models) {
        if (model.revision.empty()) {
            add_model(inputs, model);
        }
    }
    auto study = plan.study;
    if (!study.data_folder.empty()) {
        for (const auto& [task, split] : catalogue_splits(study)) {
            add_path(inputs, data::locate_split(*task, split, study.data_folder));
            // The first of a split's names that exists is taken, so a file from an earlier launch must not linger.
            for (const auto& name : task->splits.at(split).local_names) {
                inputs.folders.insert((fs::path(study.data_folder) / name).relative_path());
            }
        }
    }
    study.data_folder.clear();
    study.models.clear();
    std::ranges::for_each(study.methods, [](auto& method) { method.models.clear(); });
    std::ranges::for_each(study.imports, [](auto& entry) { entry.model.clear(); });
    study::for_each_input_path(study, [&](const std::string& path) { add_path(inputs, path); });
    return inputs;
}

study::StudyFile for_host(study::StudyFile study, const store::Mirror& copy) {
    study::for_each_input_path(study, [&](std::string& path) { path.insert(0, sent_prefix(copy)); });
    study.on = study::Destination{.slurm = study::split_destination(study.on).slurm}.text();
    return study;
}

store::StudyRecord for_laptop(store::StudyRecord record, const store::Mirror& copy) {
    const auto restore = [prefix = sent_prefix(copy)](std::string& path) {
        path.erase(0, path.starts_with(prefix + '/') ? prefix.size() : 0);
    };
    if (!record.source.empty()) {
        auto study = study::parse_study_file(record.source, fs::path(copy.folder_on_host()) / records_folder / "study");
        study::for_each_input_path(study, restore);
        study.on = study::Destination{.slurm = study.on == "slurm", .over_ssh = true, .host = copy.host}.text();
        record.source = study::study_file_text(study);
    }
    for (auto& condition : record.conditions) {
        restore(condition.model);
    }
    for (auto& series : record.settings) {
        restore(series.model);
    }
    for (const auto& [sent, hash] : std::exchange(record.data_hashes, {})) {
        auto path = sent;
        restore(path);
        // A folder's hash also counts the files that were not sent.
        if (std::error_code unreadable; !fs::is_directory(path, unreadable)) {
            record.data_hashes[path] = hash;
        }
    }
    return record;
}

} // namespace eigenscope::launch::ssh
