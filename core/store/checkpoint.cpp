#include "core/store/checkpoint.hpp"

#include "core/store/checksum.hpp"
#include "core/store/hdf5.hpp"

namespace eigenscope::store {
namespace {

/// The attribute that holds each tensor's checksum. HDF5's own checksum would cost a copy of the weights.
const std::string checksum_name = "crc32";

/// Checkpoints of format 1 have no checksums.
void check_checksum(const HighFive::DataSet& dataset, std::span<const float> values) {
    if (dataset.hasAttribute(checksum_name) &&
        dataset.getAttribute(checksum_name).read<std::uint32_t>() != checksum_of(values)) {
        throw HighFive::DataSetException("the tensor " + dataset.getPath() + " does not match its checksum");
    }
}

class FileSink : public spec::TensorSink {
public:
    explicit FileSink(HighFive::File& file) : file_(file) {}

    void write(const std::string& name, const spec::Shape& shape, std::span<const float> values) override {
        const HighFive::DataSpace space(std::vector<std::size_t>(shape.begin(), shape.end()));
        auto dataset = file_.createDataSet<float>(name, space);
        dataset.write_raw(values.data());
        dataset.createAttribute(checksum_name, checksum_of(values));
    }

private:
    HighFive::File& file_;
};

void list_datasets(const HighFive::Group& group, const std::string& prefix, std::vector<std::string>& names) {
    for (const auto& name : group.listObjectNames()) {
        if (group.getObjectType(name) == HighFive::ObjectType::Group) {
            list_datasets(group.getGroup(name), prefix + name + '/', names);
        } else {
            names.push_back(prefix + name);
        }
    }
}

} // namespace

void write_checkpoint(const std::filesystem::path& path, const CheckpointMark& mark,
                      const std::function<void(spec::TensorSink&)>& fill) {
    hdf5::write_file(path, [&](HighFive::File& file) {
        file.createAttribute("step", mark.step);
        file.createAttribute("event_bytes", mark.event_bytes);
        file.createAttribute("snapshot_step", mark.snapshot_step);
        file.createAttribute("run", mark.run);
        FileSink sink(file);
        fill(sink);
    });
}

void write_tensor(spec::TensorSink& file, const std::string& name, const Matrix& matrix) {
    file.write(name, {static_cast<std::int64_t>(matrix.rows), static_cast<std::int64_t>(matrix.columns)},
               matrix.values);
}

struct CheckpointReader::OpenFile {
    HighFive::File file;
};

CheckpointReader::CheckpointReader(const std::filesystem::path& path) : path_(path) {
    hdf5::read_file(path, [this](const HighFive::File& file) {
        hdf5::require_attribute(file, "event_bytes", "checkpoint");
        mark_ = {.step = file.getAttribute("step").read<int>(),
                 .event_bytes = file.getAttribute("event_bytes").read<std::uint64_t>(),
                 .snapshot_step = file.getAttribute("snapshot_step").read<int>(),
                 .run = file.getAttribute("run").read<std::string>()};
        file_ = std::make_unique<OpenFile>(file);
    });
}

// NOLINTNEXTLINE(bugprone-exception-escape): closing a file throws nothing.
CheckpointReader::~CheckpointReader() {
    hdf5::guarded(path_, [this] { file_.reset(); });
}

std::vector<std::string> CheckpointReader::names() const {
    std::vector<std::string> names;
    hdf5::guarded(path_, [&] { list_datasets(file_->file.getGroup("/"), "", names); });
    return names;
}

spec::Shape CheckpointReader::shape(const std::string& name) const {
    std::vector<std::size_t> sizes;
    hdf5::guarded(path_, [&] { sizes = file_->file.getDataSet(name).getDimensions(); });
    return {sizes.begin(), sizes.end()};
}

void CheckpointReader::read(const std::string& name, std::span<float> values) const {
    hdf5::guarded(path_, [&] {
        const auto dataset = file_->file.getDataSet(name);
        if (dataset.getElementCount() != values.size()) {
            throw HighFive::DataSetException("the tensor " + name + " has another size than the model's");
        }
        dataset.read_raw(values.data(), HighFive::AtomicType<float>());
        check_checksum(dataset, values);
    });
}

Matrix CheckpointReader::matrix(const std::string& name) const {
    Matrix matrix;
    hdf5::guarded(path_, [&] {
        if (!file_->file.exist(name)) {
            throw HighFive::DataSetException("it lacks " + name);
        }
        matrix = hdf5::read_matrix(file_->file.getGroup("/"), name);
        check_checksum(file_->file.getDataSet(name), matrix.values);
    });
    return matrix;
}

} // namespace eigenscope::store
