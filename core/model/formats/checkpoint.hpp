#pragma once

#include "core/model/formats/stored_tensor.hpp"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace eigenscope::model {

/// The weight files of a model's folder, mapped into memory: safetensors or else pytorch_model.bin, whole or in shards.
class Checkpoint {
public:
    /// Throws InputError, naming the file, if there are none or one is damaged.
    explicit Checkpoint(const std::filesystem::path& folder);
    /// Opens a single file of either format.
    static Checkpoint of_file(const std::filesystem::path& path);

    /// The tensors are valid for as long as this object lives.
    const StoredTensors& tensors() const { return tensors_; }

private:
    Checkpoint() = default;
    void add_file(const std::filesystem::path& path);

    std::vector<std::shared_ptr<void>> mappings_;
    StoredTensors tensors_;
};

} // namespace eigenscope::model
