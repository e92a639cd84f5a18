#include "core/store/hdf5.hpp"

#include "core/base/audience.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/store/format.hpp"

#include <fcntl.h>

#include <cerrno>
#include <mutex>
#include <numeric>
#include <optional>

namespace eigenscope::store::hdf5 {
namespace {

/// Larger than any embedding set that fits in memory; a damaged header can claim far more.
constexpr double most_values = 4e9;

std::recursive_mutex library_mutex;

/// At exit, HDF5 would close a dataset whose write had failed for a second time, and crash. Everything else is already
/// closed by then.
[[maybe_unused]] const herr_t no_closing_at_exit = H5dont_atexit();

/// Files are never changed in place, so HDF5's own locks would add only failures on network file systems.
struct NoFileLocking {
    void apply(hid_t properties) const { H5Pset_file_locking(properties, false, true); }
};

HighFive::FileAccessProps without_locking() {
    HighFive::FileAccessProps properties;
    properties.add(NoFileLocking());
    return properties;
}

struct Fletcher32 {
    void apply(hid_t properties) const { H5Pset_fletcher32(properties); }
};

/// HDF5 would hold small datasets and chunks back until they are closed. If that write fails, it frees the dataset but
/// keeps it listed, and crashes when the file is closed.
struct NoWriteBuffer {
    void apply(hid_t properties) const {
        H5Pset_sieve_buf_size(properties, 0);
        H5Pset_cache(properties, 0, 0, 0, 0);
    }
};

/// Records the first HDF5 call that fails during this object's lifetime. A file's metadata reaches the disk only as it
/// is closed, in a destructor that cannot throw.
class FailureWatch {
public:
    FailureWatch() { H5Eset_auto2(H5E_DEFAULT, note, this); }
    FailureWatch(const FailureWatch&) = delete;
    FailureWatch& operator=(const FailureWatch&) = delete;

    /// The errno at the first failure, which is 0 if the system was not the cause.
    const std::optional<int>& failure() const { return failure_; }

private:
    static herr_t note(hid_t /*stack*/, void* watch) {
        auto& failure = static_cast<FailureWatch*>(watch)->failure_;
        failure = failure.value_or(errno);
        return 0;
    }

    /// Restores the previous error handler on destruction.
    HighFive::SilenceHDF5 silence_;
    std::optional<int> failure_;
};

} // namespace

void guarded(const std::filesystem::path& path, const std::function<void()>& calls) {
    const std::scoped_lock lock(library_mutex);
    const HighFive::SilenceHDF5 no_error_stack;
    try {
        calls();
    } catch (const HighFive::Exception& error) {
        throw InputError("{} is damaged or is not the HDF5 file expected: {}", path.string(), error.what());
    }
}

HighFive::File open(const std::filesystem::path& path) {
    try {
        const FileHandle readable(path, O_RDONLY);
    } catch (const std::system_error& error) {
        throw InputError("{}", error.what());
    }
    add_source(path);
    HighFive::File file(path.string(), HighFive::File::ReadOnly, without_locking());
    if (file.hasAttribute("format_version")) {
        check_version(file.getAttribute("format_version").read<int>(), path);
    }
    return file;
}

void read_file(const std::filesystem::path& path, const std::function<void(const HighFive::File&)>& read) {
    guarded(path, [&] { read(open(path)); });
}

void require_attribute(const HighFive::File& file, const std::string& attribute, std::string_view kind) {
    if (!file.hasAttribute(attribute)) {
        throw InputError("{} is an HDF5 file, but not a {} that Eigenscope wrote", file.getName(), kind);
    }
}

void write_file(const std::filesystem::path& path, const std::function<void(HighFive::File&)>& write) {
    replace_file(path, [&](const std::filesystem::path& aside) {
        const std::scoped_lock lock(library_mutex);
        FailureWatch watch;
        std::string message;
        errno = 0;
        try {
            auto access = without_locking();
            access.add(NoWriteBuffer());
            // From this version on, names, shapes and attributes have checksums, and one chunk needs no index.
            access.add(HighFive::FileVersionBounds(H5F_LIBVER_V110, H5F_LIBVER_V110));
            HighFive::File file(aside.string(), HighFive::File::Truncate, access);
            file.createAttribute("format_version", format_version);
            write(file);
        } catch (const HighFive::Exception& error) {
            message = error.what();
        }
        // HDF5's own message hides the likely cause, such as a full disk.
        if (const int cause = watch.failure().value_or(0); cause != 0) {
            throw std::system_error(cause, std::generic_category(), "cannot write " + path.string());
        }
        if (watch.failure() || !message.empty()) {
            throw std::runtime_error(fmt::format("cannot write {}: HDF5 failed. {}", path.string(), message));
        }
    });
}

HighFive::DataSetCreateProps with_checksums(const std::vector<std::size_t>& shape) {
    constexpr std::size_t values_in_chunk = 1 << 18;
    const auto values = std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
    const auto chunks = (values + values_in_chunk - 1) / values_in_chunk;
    // The chunks are of nearly equal size, since a partly filled last chunk is stored at full size.
    std::vector<hsize_t> chunk(shape.begin(), shape.end());
    chunk.front() = (chunk.front() + chunks - 1) / chunks;
    HighFive::DataSetCreateProps properties;
    properties.add(HighFive::Chunking(chunk));
    properties.add(Fletcher32());
    return properties;
}

void write_matrix(HighFive::Group& group, const std::string& name, const Matrix& matrix) {
    if (!matrix.empty()) {
        const std::vector shape{matrix.rows, matrix.columns};
        group.createDataSet<float>(name, HighFive::DataSpace(shape), with_checksums(shape))
            .write_raw(matrix.values.data());
    }
}

Matrix read_matrix(const HighFive::Group& group, const std::string& name) {
    if (!group.exist(name)) {
        return {};
    }
    const auto dataset = group.getDataSet(name);
    const auto sizes = dataset.getDimensions();
    if (sizes.size() != 2) {
        throw HighFive::DataSetException(fmt::format("'{}' has {} dimensions, not 2", name, sizes.size()));
    }
    if (static_cast<double>(sizes[0]) * static_cast<double>(sizes[1]) > most_values) {
        throw HighFive::DataSetException(fmt::format("'{}' claims {} × {} values", name, sizes[0], sizes[1]));
    }
    Matrix matrix(sizes[0], sizes[1]);
    if (!matrix.empty()) {
        dataset.read_raw(matrix.values.data(), HighFive::AtomicType<float>());
    }
    return matrix;
}

} // namespace eigenscope::store::hdf5
