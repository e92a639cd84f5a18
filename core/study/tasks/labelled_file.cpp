#include "core/study/tasks/labelled_file.hpp"

#include "core/study/tasks/task_labels.hpp"

#include <algorithm>

namespace eigenscope::study {
namespace {

data::Dataset read_request(const FileRequest& request, const std::string& data_folder, const Progress& progress) {
    if (request.known == nullptr || (request.columns.ignore_labels && !request.path.empty())) {
        return data::read_dataset(request.path, request.columns, progress);
    }
    if (request.path.empty() && data_folder.empty()) {
        return data::fetch_split(*request.known, request.catalogue_split, request.columns, progress);
    }
    const auto path = request.path.empty() ? data::locate_split(*request.known, request.catalogue_split, data_folder)
                                           : std::filesystem::path(request.path);
    return data::read_task_file(*request.known, path, request.columns, progress);
}

/// Returns the breakdown columns that the study names, or else the catalogue's and the `usual` ones that the file has.
std::vector<std::string> breakdown_of(const data::Dataset& dataset, const FileRequest& request,
                                      std::vector<std::string> usual) {
    constexpr std::size_t most_values = 100;
    const auto has_few_values = [&](const std::string& column) {
        const auto& cells = dataset.columns.at(column);
        return std::set<std::string_view>(cells.begin(), cells.end()).size() <= most_values;
    };
    for (const auto& column : request.breakdown) {
        if (!has_few_values(column)) {
            throw InputError("breakdown: the column '{}' has more than {} values, each of which would be a row of a "
                             "table; name another",
                             column, most_values);
        }
    }
    if (!request.breakdown.empty()) {
        return request.breakdown;
    }
    if (request.known != nullptr) {
        usual.insert(usual.end(), request.known->breakdown.begin(), request.known->breakdown.end());
    }
    std::erase_if(usual,
                  [&](const auto& column) { return !dataset.columns.contains(column) || !has_few_values(column); });
    return usual;
}

} // namespace

std::shared_ptr<const LabelledData> read_labelled(FileRequest request, const StudyFile& study,
                                                  const std::vector<std::string>& label_names, const Progress& progress,
                                                  const std::vector<std::string>& usual_breakdown) {
    const auto source = request.path.empty() ? request.known->name + ' ' + request.catalogue_split : request.path;
    // A class of the training file stays a class here, whichever other labels this file has.
    auto& kept = request.columns.kept_labels;
    kept.insert(kept.end(), label_names.begin(), label_names.end());
    std::ranges::transform(request.label_map, std::back_inserter(kept), [](const auto& entry) { return entry.first; });
    request.columns.kind = request.kind->name;
    request.columns.from_study = true;
    std::ranges::copy(request.breakdown, std::back_inserter(request.columns.keep));
    LabelledData labelled{.dataset = read_request(request, study.data_folder, progress)};
    for (const auto& note : labelled.dataset.notes) {
        progress.note(fmt::format("{}: {}", std::filesystem::path(source).filename().string(), note));
    }
    if (request.columns.ignore_labels) {
        // The rows form one class, whose empty name stands for no label.
        labelled.label_names = {""};
        labelled.labels.resize(labelled.dataset.examples.size());
        return std::make_shared<const LabelledData>(std::move(labelled));
    }
    if (!labelled.dataset.labelled()) {
        throw InputError(R"({} has no labels; name their column with label = "...", or use a labelled file)", source);
    }
    adopt_labels(labelled, *request.kind, request.label_map, label_names, source);
    labelled.breakdown = breakdown_of(labelled.dataset, request, usual_breakdown);
    if (request.known != nullptr) {
        labelled.aliases = request.known->label_aliases;
    }
    return std::make_shared<const LabelledData>(std::move(labelled));
}

} // namespace eigenscope::study
