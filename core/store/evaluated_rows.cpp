#include "core/store/evaluated_rows.hpp"

#include "core/store/hdf5.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::store {
namespace {

constexpr std::string_view pretrained_ending = "-pretrained.h5";
constexpr std::string_view tuned_ending = "-tuned.h5";

std::string group_name(const ValueKey& key) {
    return file_name_for(key.set) + (key.variant.empty() ? "" : '.' + key.variant);
}

} // namespace

std::filesystem::path evaluated_rows_path(const RunFolder& folder, const ValueKey& key) {
    return folder.path() / (key.evaluation + std::string(key.step == 0 ? pretrained_ending : tuned_ending));
}

std::vector<std::filesystem::path> evaluated_rows_files(const RunFolder& folder) {
    std::vector<std::filesystem::path> files;
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path(), missing)) {
        if (const std::string name = entry.path().filename();
            name.ends_with(pretrained_ending) || name.ends_with(tuned_ending)) {
            files.push_back(entry.path());
        }
    }
    return files;
}

void write_evaluated_rows(const RunFolder& folder, const EvaluatedRows& rows) {
    if (rows.empty()) {
        return;
    }
    hdf5::write_file(evaluated_rows_path(folder, rows.begin()->first), [&](HighFive::File& file) {
        for (const auto& [key, own] : rows) {
            auto group = file.createGroup(group_name(key));
            hdf5::write_list(group, "label", own.label);
            hdf5::write_list(group, "prediction", own.prediction);
            hdf5::write_matrix(group, "target", own.target);
            hdf5::write_matrix(group, "estimate", own.estimate);
        }
    });
}

Predictions read_evaluated_rows(const RunFolder& folder, const ValueKey& key) {
    Predictions read;
    if (const auto path = evaluated_rows_path(folder, key); std::filesystem::exists(path)) {
        hdf5::read_file(path, [&](const HighFive::File& file) {
            if (file.exist(group_name(key))) {
                read = hdf5::read_predictions(file.getGroup(group_name(key)));
            }
        });
    }
    return read;
}

} // namespace eigenscope::store
