#pragma once

// The store's HDF5 wrapper. It turns off file locking, serialises calls, and names the file in errors. Private to
// core/store.

#include "core/base/matrix.hpp"
#include "core/store/predictions.hpp"

#include <highfive/highfive.hpp>

#include <filesystem>
#include <functional>

namespace eigenscope::store::hdf5 {

/// Runs HDF5 calls on a file that is being read, turning their errors into an InputError.
void guarded(const std::filesystem::path& path, const std::function<void()>& calls);

/// Must be called inside `guarded`. Refuses a newer format version.
HighFive::File open(const std::filesystem::path& path);

void read_file(const std::filesystem::path& path, const std::function<void(const HighFive::File&)>& read);

/// Throws InputError unless the root has this attribute, which every `kind` of file that Eigenscope writes has.
void require_attribute(const HighFive::File& file, const std::string& attribute, std::string_view kind);

/// Writes a temporary file with the format version at its root, syncs it, and renames it to `path`.
void write_file(const std::filesystem::path& path, const std::function<void(HighFive::File&)>& write);

/// Properties for a dataset with checksums, which HDF5 verifies whenever any program reads it. No size in `shape` may
/// be 0.
HighFive::DataSetCreateProps with_checksums(const std::vector<std::size_t>& shape);

/// An empty matrix is not written.
void write_matrix(HighFive::Group& group, const std::string& name, const Matrix& matrix);
/// Returns an empty matrix if the group has no dataset of that name.
Matrix read_matrix(const HighFive::Group& group, const std::string& name);

template <typename Item>
void write_list(HighFive::Group& group, const std::string& name, const std::vector<Item>& list) {
    if (!list.empty()) {
        group.createDataSet(name, list, with_checksums(HighFive::DataSpace::From(list).getDimensions()));
    }
}

template <typename Item>
std::vector<Item> read_list(const HighFive::Group& group, const std::string& name) {
    return group.exist(name) ? group.getDataSet(name).read<std::vector<Item>>() : std::vector<Item>();
}

inline Predictions read_predictions(const HighFive::Group& group) {
    return {read_list<int>(group, "label"), read_list<int>(group, "prediction"), read_matrix(group, "target"),
            read_matrix(group, "estimate")};
}

} // namespace eigenscope::store::hdf5
