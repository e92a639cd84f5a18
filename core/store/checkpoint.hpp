#pragma once

#include "core/base/matrix.hpp"
#include "core/spec/tensors.hpp"

#include <filesystem>
#include <functional>
#include <memory>

namespace eigenscope::store {

/// Where a run stood when its checkpoint was written. Resuming cuts events and snapshots back to it.
struct CheckpointMark {
    int step = 0;
    std::uint64_t event_bytes = 0;
    /// The last snapshot that was complete.
    int snapshot_step = 0;
    /// The id of the run, as its tensors' shapes would fit any other run of the model.
    std::string run;
};

/// `fill` writes the tensors.
void write_checkpoint(const std::filesystem::path& path, const CheckpointMark& mark,
                      const std::function<void(spec::TensorSink&)>& fill);

void write_tensor(spec::TensorSink& file, const std::string& name, const Matrix& matrix);

class CheckpointReader : public spec::TensorSource {
public:
    explicit CheckpointReader(const std::filesystem::path& path);
    ~CheckpointReader() override;

    const CheckpointMark& mark() const { return mark_; }
    std::vector<std::string> names() const override;
    spec::Shape shape(const std::string& name) const override;
    void read(const std::string& name, std::span<float> values) const override;
    Matrix matrix(const std::string& name) const;

private:
    struct OpenFile;
    std::filesystem::path path_;
    std::unique_ptr<OpenFile> file_;
    CheckpointMark mark_;
};

} // namespace eigenscope::store
