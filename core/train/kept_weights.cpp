#include "core/train/kept_weights.hpp"

#include "core/model/hardware.hpp"
#include "core/train/model_state.hpp"

namespace eigenscope::train {

struct KeptWeights::State {
    std::string key;
    /// By name; empty until they are kept.
    std::map<std::string, at::Tensor> values;
    LoadReport report;
};

KeptWeights::KeptWeights() : state_(std::make_unique<State>()) {}
KeptWeights::~KeptWeights() = default;

void LoadedModel::State::load_pretrained(const Job& job, std::optional<std::uint64_t> new_head_seed,
                                         const Progress& progress) {
    if (job.kept_weights == nullptr) {
        load_pretrained(job.model_folder, new_head_seed, progress);
        return;
    }
    auto& kept = job.kept_weights->state();
    const auto device = model.compute().device;
    const auto key = fmt::format("{} {} {} {}", job.model_hash, job.classes, job.keep_head, device.str());
    if (kept.key == key && !kept.values.empty()) {
        for (auto& weight : model.weights()) {
            weight.pretrained = kept.values.contains(weight.name);
            weight.value =
                weight.pretrained
                    ? kept.values.at(weight.name).clone()
                    : model::fresh_value(weight, model.config().initializer_range, *new_head_seed).to(device);
        }
        report = kept.report;
        return;
    }
    const bool asked_again = kept.key == key;
    kept = {.key = key};
    load_pretrained(job.model_folder, new_head_seed, progress);
    std::uint64_t bytes = 0;
    std::ranges::for_each(model.weights(), [&](const model::Weight& weight) { bytes += weight.value.nbytes(); });
    constexpr std::uint64_t least_room = 20;
    if (asked_again && least_room * bytes <= model::memory_of(device)) {
        std::map<std::string, at::Tensor> values;
        for (const auto& weight : model.weights()) {
            if (weight.pretrained) {
                values[weight.name] = weight.value.clone();
            }
        }
        kept = {key, std::move(values), report};
    }
}

} // namespace eigenscope::train
