#pragma once

#include "core/base/progress.hpp"
#include "core/model/formats/stored_tensor.hpp"
#include "core/model/model.hpp"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::model {

/// Whether the CPU's float32 weights are copies, or lie in the mapped files, which then must not change.
enum class WeightStorage { copies, files };

/// Fills a model's weights from a folder, and returns the names of the stored tensors that it had no use for. With
/// `new_head_seed` the head is drawn afresh, except for a pooler that the checkpoint has. Throws InputError, naming the
/// tensor, if any other weight is missing or of the wrong shape. A `peft` adapter that is joined with the model is
/// applied.
std::vector<std::string> load_pretrained(Model& model, const std::filesystem::path& folder,
                                         std::optional<std::uint64_t> new_head_seed, const Progress& progress,
                                         WeightStorage holding = WeightStorage::copies);

/// A float32 copy in row-major order. The type must not be `other`.
at::Tensor to_tensor(const StoredTensor& stored);

} // namespace eigenscope::model
