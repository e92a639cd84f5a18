#pragma once

#include "core/base/matrix.hpp"
#include "core/spec/tensors.hpp"

#include <filesystem>
#include <functional>
#include <memory>

namespace eigenscope::store {

/// A run's progress when its checkpoint was written. Resuming truncates the events and snapshots to this mark.
struct CheckpointMark {
    int step = 0;
    std::uint64_t event_bytes = 0;
    /// The step of the last complete snapshot.
    int snapshot_step = 0;
    /// The run's id, which is needed because the tensors' shapes would also fit any other run of the model.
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
