#include "core/model/loading.hpp"

#include "core/model/formats/checkpoint.hpp"
#include "core/model/hardware.hpp"
#include "core/spec/family.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>

namespace eigenscope::model {
namespace {

/// A name without what varies between files: wrappers' and the body's prefixes, and TensorFlow's words.
std::string plain_name(std::string_view name, std::string_view body_prefix) {
    for (const auto prefix : std::initializer_list<std::string_view>{"module.", "_orig_mod.", body_prefix}) {
        if (name.starts_with(prefix)) {
            name.remove_prefix(prefix.size());
        }
    }
    for (const auto& [old_end, new_end] :
         {std::pair<std::string_view, const char*>{".gamma", ".weight"}, {".beta", ".bias"}}) {
        if (name.ends_with(old_end)) {
            return std::string(name.substr(0, name.size() - old_end.size())) + new_end;
        }
    }
    return std::string(name);
}

/// The checkpoint's tensors that no weight has claimed yet.
class Unclaimed {
public:
    Unclaimed(const StoredTensors& tensors, std::string body_prefix) : body_prefix_(std::move(body_prefix)) {
        for (const auto& entry : tensors) {
            entries_.emplace(plain_name(entry.first, body_prefix_), &entry);
        }
    }

    /// Null if the checkpoint lacks it. Tied copies are claimed with it.
    const StoredTensor* claim(const Weight& weight) {
        const auto* found = claim(weight.name);
        for (const auto& alias : weight.aliases) {
            const auto* tied = claim(alias);
            found = found != nullptr ? found : tied;
        }
        return found;
    }

    std::vector<std::string> names() const {
        std::vector<std::string> stored_names;
        for (const auto& [name, entry] : entries_) {
            stored_names.push_back(entry->first);
        }
        return stored_names;
    }

private:
    const StoredTensor* claim(const std::string& name) {
        const auto node = entries_.extract(plain_name(name, body_prefix_));
        return node ? &node.mapped()->second : nullptr;
    }

    std::string body_prefix_;
    std::multimap<std::string, const StoredTensors::value_type*> entries_;
};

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
    // Both ends are NaN if any value is.
    const auto [least, most] = value.aminmax();
    if (!std::isfinite(least.item<float>()) || !std::isfinite(most.item<float>())) {
        throw InputError("in {}, {} holds NaN or infinity, as after training that diverged; use an earlier checkpoint",
                         folder.string(), weight.name);
    }
}

/// The file's own memory, which cannot be written, if that holds what `to_tensor` would give.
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
                                         Holding holding) {
    const auto checkpoint = std::make_shared<const Checkpoint>(folder);
    const auto device = model.compute().device;
    const bool borrows = holding == Holding::files || !device.is_cpu();
    Unclaimed unclaimed(checkpoint->tensors(), std::string(spec::family_of(model.config()).names.body) + '.');
    for (std::size_t done = 0; auto& weight : model.weights()) {
        progress.advance("Loading the model", done++, model.weights().size());
        const bool may_be_new = new_head_seed && weight.role != Role::body;
        const auto* stored = may_be_new && weight.role == Role::head ? nullptr : unclaimed.claim(weight);
        weight.pretrained = stored != nullptr || !may_be_new;
        if (weight.pretrained) {
            check_stored(stored, weight, folder);
            const auto value = borrows ? borrow_or_copy(*stored, checkpoint) : to_tensor(*stored);
            check_finite(value, weight, folder);
            weight.value = weight.stored_transposed ? value.t().contiguous() : value;
        } else {
            weight.value = fresh_value(weight, model.config().initializer_range, *new_head_seed);
        }
        // CUDA has read memory that is not pinned by the time that this returns.
        weight.value = weight.value.to(device, /*non_blocking=*/true);
    }
    return unclaimed.names();
}

at::Tensor to_tensor(const StoredTensor& stored) {
    static const std::map<ElementType, at::ScalarType> types = {{ElementType::float64, at::kDouble},
                                                                {ElementType::float32, at::kFloat},
                                                                {ElementType::float16, at::kHalf},
                                                                {ElementType::bfloat16, at::kBFloat16}};
    // Copied first, because the file's bytes need not be aligned.
    const auto elements = static_cast<std::int64_t>(stored.bytes.size() / element_size(stored.type));
    const auto flat = at::empty({elements}, types.at(stored.type));
    ask_for_huge_pages(flat.data_ptr(), flat.nbytes());
    flat.view(at::kByte).copy_(
        at::from_blob(const_cast<char*>(stored.bytes.data()), {std::ssize(stored.bytes)}, at::kByte));
    return flat.as_strided(stored.shape, stored.strides).to(at::kFloat).contiguous().detach();
}

} // namespace eigenscope::model
