// Finding, fetching and reading the files of a catalogue task.
#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/data/catalogue.hpp"
#include "core/data/columns.hpp"
#include "core/data/labels/labels.hpp"
#include "core/hub/settings.hpp"

#include <algorithm>

namespace eigenscope::data {

namespace fs = std::filesystem;

namespace {

using Renaming = std::map<std::string, std::string>;

const CatalogueSplit& split_of(const CatalogueTask& task, std::string_view split) {
    const auto found = task.splits.find(split);
    if (found == task.splits.end()) {
        throw InputError("the task '{}' has no split '{}'", task.name, split);
    }
    return found->second;
}

/// The checksum in the name keeps a changed catalogue from reading an old file.
fs::path cached_file(const CatalogueTask& task, const CatalogueSplit& split, const fs::path& cache) {
    return cache / task.name / fmt::format("{:.12}-{}", split.download.checksum, split.download.name());
}

/// The user's options, completed by the first of the task's layouts that fits the file.
ReadOptions fitting_options(const CatalogueTask& task, Table& table, const ReadOptions& options) {
    table.drops_extra_cells = task.ragged && !table.named;
    const auto exists = [&](const std::string& joined) { return has_columns(table, joined); };
    for (const auto& layout : task.layouts) {
        if (std::ranges::all_of(layout.text, exists) && exists(*layout.label)) {
            auto completed = options;
            completed.text = options.text.empty() ? layout.text : options.text;
            completed.label = options.label || !options.label_columns.empty() ? options.label : layout.label;
            return completed;
        }
    }
    return options;
}

/// Maps each of the file's labels to the task's name for it. Returns nothing if any label has no such name.
std::optional<Renaming> renaming_by(const CatalogueTask& task, const Renaming& aliases,
                                    const std::vector<std::string>& labels) {
    Renaming renaming;
    for (const auto& label : labels) {
        const auto alias = aliases.find(label);
        const auto index = find_label(task.labels, alias != aliases.end() ? alias->second : label);
        if (!index) {
            return std::nullopt;
        }
        renaming[label] = task.labels[*index];
    }
    return renaming;
}

void adopt_label_names(const CatalogueTask& task, Dataset& dataset) {
    const auto labels = label_names(dataset.examples);
    const auto usual = renaming_by(task, task.label_aliases, labels);
    const auto other = renaming_by(task, task.other_label_aliases, labels);
    // A file that lacks some classes may fit two numberings, and then neither can be trusted.
    if ((!usual && !other) || (usual && other && usual != other)) {
        dataset.notes.push_back(fmt::format("Kept the labels' names, as they cannot be matched to those of {} ({}).",
                                            task.title, join(task.labels)));
        return;
    }
    const auto& renaming = usual ? *usual : *other;
    std::vector<std::string> changes;
    for (const auto& [label, name] : renaming) {
        if (label != name) {
            changes.push_back(fmt::format("{} as {}", label, name));
        }
    }
    if (!changes.empty()) {
        dataset.notes.push_back(fmt::format("Read the labels of {}: {}.", task.title, join(changes)));
        for (auto& example : dataset.examples) {
            example.label = renaming.at(*example.label);
        }
    }
}

} // namespace

fs::path data_cache_folder() {
    return user_cache_folder() / "eigenscope" / "data";
}

bool is_fetched(const CatalogueTask& task, std::string_view split, const fs::path& cache) {
    return fs::exists(cached_file(task, split_of(task, split), cache));
}

fs::path download_split(const CatalogueTask& task, std::string_view split, const Progress& progress,
                        const fs::path& cache) {
    const auto& source = split_of(task, split);
    const auto file = cached_file(task, source, cache);
    const auto settings = hub::settings_from_environment();
    const auto advice = fmt::format("To use a copy of {} that you have, give its files as train and eval", task.title);
    if (settings.offline && !fs::exists(file)) {
        throw InputError("the task '{}' is not in the cache, and HF_HUB_OFFLINE forbids downloads. {}", task.name,
                         advice);
    }
    auto remote = source.download;
    if (constexpr std::string_view hub = "https://huggingface.co"; remote.url.starts_with(hub)) {
        remote.url.replace(0, hub.size(), settings.endpoint);
    }
    try {
        hub::download(remote, file, file.string() + ".lock", settings.connection, progress);
    } catch (const InputError& error) {
        throw InputError("{}. {}", error.what(), advice);
    }
    return source.member.empty() ? file : file / source.member;
}

Dataset fetch_split(const CatalogueTask& task, std::string_view split, const ReadOptions& options,
                    const Progress& progress, const fs::path& cache) {
    return read_task_file(task, download_split(task, split, progress, cache), options, progress);
}

fs::path locate_split(const CatalogueTask& task, std::string_view split, const fs::path& folder) {
    const auto& names = split_of(task, split).local_names;
    for (const auto& name : names) {
        if (fs::exists(folder / name)) {
            return folder / name;
        }
    }
    // The folder may be the task's own, under any name.
    for (const auto& name : names) {
        if (const auto path = folder / name.substr(name.find('/') + 1); fs::exists(path)) {
            return path;
        }
    }
    throw InputError("{} holds no {} split of {}: looked for {}, with and without the folder", folder.string(), split,
                     task.title, join(names));
}

Dataset read_task_file(const CatalogueTask& task, const fs::path& path, const ReadOptions& options,
                       const Progress& progress) {
    auto dataset = naming_the_file(path, [&] {
        const auto table = open_table(path, options);
        return read_table(*table, fitting_options(task, *table, options), progress);
    });
    if (options.kind_has(spec::Capability::class_labels) && !task.labels.empty()) {
        adopt_label_names(task, dataset);
    }
    return dataset;
}

} // namespace eigenscope::data
