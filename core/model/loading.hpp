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

/// How a CPU holds the weights.
enum class WeightStorage {
    copies,
    /// The float32 weights lie in the mapped files, which then must not change.
    files,
    /// The blocks' matrices are copied only in the precision of the products, so the model can only encode.
    rounded
};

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
