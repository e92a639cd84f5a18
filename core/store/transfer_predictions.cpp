#include "core/store/transfer_predictions.hpp"

#include "core/store/hdf5.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::store {
namespace {

std::string group_name(const std::string& task, TransferHead head) {
    return file_name_for(task) + (head == TransferHead::trained ? ".trained" : "");
}

} // namespace

std::filesystem::path transfer_path(const RunFolder& folder, Stage stage) {
    return folder.path() / (stage == Stage::tuned ? "transfer-tuned.h5" : "transfer-pretrained.h5");
}

void write_transfer_predictions(const std::filesystem::path& path, const TransferPredictions& predictions) {
    hdf5::write_file(path, [&](HighFive::File& file) {
        for (const auto& [key, own] : predictions) {
            auto group = file.createGroup(group_name(key.first, key.second));
            hdf5::write_list(group, "label", own.label);
            hdf5::write_list(group, "prediction", own.prediction);
        }
    });
}

Predictions read_transfer_predictions(const std::filesystem::path& path, const std::string& task, TransferHead head) {
    Predictions read;
    if (std::filesystem::exists(path)) {
        hdf5::read_file(path, [&](const HighFive::File& file) {
            if (const std::string name = group_name(task, head); file.exist(name)) {
                const auto group = file.getGroup(name);
                read = {hdf5::read_list<int>(group, "label"), hdf5::read_list<int>(group, "prediction")};
            }
        });
    }
    return read;
}

} // namespace eigenscope::store
