#include "core/model/loading.hpp"

#include "core/model/formats/checkpoint.hpp"
#include "core/model/hardware.hpp"
#include "core/model/peft_adapter.hpp"
#include "core/spec/family.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace eigenscope::model {
namespace {

void check_stored(const StoredTensor* stored, const Weight& weight, const std::filesystem::path& folder) {
    if (stored == nullptr) {
        throw InputError("the weights in {} lack the tensor {}; check that config.json belongs to them",
                         folder.string(), weight.name);
    }
    if (stored->type == ElementType::other) {
        throw InputError("in {}, {} is not float64, float32, float16 or bfloat16; use weights that are not quantised",
                         folder.string(), weight.name);
    }
    const auto shape = weight.stored_transposed ? spec::Shape{weight.shape[1], weight.shape[0]} : weight.shape;
    if (stored->shape != shape) {
        throw InputError("in {}, {} has the shape {} where {} is needed; check that config.json belongs to the weights",
                         folder.string(), weight.name, stored->shape, shape);
    }
}

void check_finite(const at::Tensor& value, const Weight& weight, const std::filesystem::path& folder) {
    // The minimum and maximum are both NaN if any value is.
    const auto [least, most] = value.aminmax();
    if (!std::isfinite(least.item<float>()) || !std::isfinite(most.item<float>())) {
        throw InputError("in {}, {} holds NaN or infinity, as after training that diverged; use an earlier checkpoint",
                         folder.string(), weight.name);
    }
}

/// Returns a read-only view of the file if the tensor is aligned, row-major float32, and otherwise a copy.
at::Tensor borrow_or_copy(const StoredTensor& stored, const std::shared_ptr<const Checkpoint>& checkpoint) {
    if (stored.type != ElementType::float32 || stored.strides != row_major_strides(stored.shape) ||
        reinterpret_cast<std::uintptr_t>(stored.bytes.data()) % alignof(float) != 0) {
        return to_tensor(stored);
    }
    return at::from_blob(const_cast<char*>(stored.bytes.data()), stored.shape, [checkpoint](void* /*data*/) {});
}

} // namespace

std::vector<std::string> load_pretrained(Model& model, const std::filesystem::path& folder,
                                         std::optional<std::uint64_t> new_head_seed, const Progress& progress,
                                         WeightStorage holding) {
    const auto checkpoint = std::make_shared<const Checkpoint>(folder);
    const auto device = model.compute().device;
    const auto precision = model.compute().precision;
    const bool borrows = holding == WeightStorage::files || !device.is_cpu();
    const auto body_prefix = std::string(spec::family_of(model.config()).names.body) + '.';
    UnclaimedTensors unclaimed(checkpoint->tensors(), body_prefix);
    const auto adapter = PeftAdapter::open(folder, body_prefix);
    for (std::size_t done = 0; auto& weight : model.weights()) {
        progress.advance("Loading the model", done++, model.weights().size());
        const bool may_be_new = new_head_seed && (weight.role == Role::head || weight.role == Role::pooler);
        const bool is_new = may_be_new && weight.role == Role::head;
        const auto* own = is_new ? nullptr : unclaimed.claim(weight);
        const auto* replacement = is_new || !adapter ? nullptr : adapter->replacement(weight);
        const auto* stored = replacement != nullptr ? replacement : own;
        if (stored == nullptr && !may_be_new && adapter) {
            throw InputError("neither the adapter nor its base model has the tensor {}; a layer that is new in "
                             "training must be among the adapter's modules_to_save",
                             weight.name);
        }
        weight.pretrained = stored != nullptr || !may_be_new;
        if (weight.pretrained) {
            check_stored(stored, weight, folder);
            const bool rounds = holding == WeightStorage::rounded && device.is_cpu() && precision != at::kFloat &&
                                weight.linear && weight.role == Role::body && !adapter;
            auto value =
                (borrows || rounds) && stored == own ? borrow_or_copy(*stored, checkpoint) : to_tensor(*stored);
            value = rounds ? value.to(precision) : value;
            weight.value = weight.stored_transposed ? value.t().contiguous() : value;
            weight.value = adapter ? adapter->merged(weight) : weight.value;
            check_finite(weight.value, weight, folder);
        } else {
            weight.value = fresh_value(weight, model.config().initializer_range, *new_head_seed);
        }
        // Not waiting is safe, because CUDA has read unpinned memory by the time that the call returns.
        weight.value = weight.value.to(device, /*non_blocking=*/true);
    }
    auto ignored = unclaimed.names();
    // Some training scripts save the state dict of a model that `peft` has wrapped, with unmerged LoRA tensors.
    const auto is_update = [](const std::string& name) { return name.find(".lora_") != std::string::npos; };
    if (const auto update = std::ranges::find_if(ignored, is_update); update != ignored.end()) {
        throw InputError("the weights in {} hold {}, a part of an adapter that is not merged; save the adapter with "
                         "peft's save_pretrained, or merge it with merge_and_unload",
                         folder.string(), *update);
    }
    std::ranges::copy(adapter ? adapter->ignored() : std::vector<std::string>(), std::back_inserter(ignored));
    return ignored;
}

at::Tensor to_tensor(const StoredTensor& stored) {
    static const std::map<ElementType, at::ScalarType> types = {{ElementType::float64, at::kDouble},
                                                                {ElementType::float32, at::kFloat},
                                                                {ElementType::float16, at::kHalf},
                                                                {ElementType::bfloat16, at::kBFloat16}};
    // The bytes are copied first, because they may be unaligned in the file.
    const auto elements = static_cast<std::int64_t>(stored.bytes.size() / element_size(stored.type));
    const auto flat = at::empty({elements}, types.at(stored.type));
    ask_for_huge_pages(flat.data_ptr(), flat.nbytes());
    flat.view(at::kByte).copy_(
        at::from_blob(const_cast<char*>(stored.bytes.data()), {std::ssize(stored.bytes)}, at::kByte));
    return flat.as_strided(stored.shape, stored.strides).to(at::kFloat).contiguous().detach();
}

} // namespace eigenscope::model
