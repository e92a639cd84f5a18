#include "core/train/device_cache.hpp"

#include "core/model/hardware.hpp"
#include "core/train/devices.hpp"
#include "core/train/trainer_state.hpp"

#include <tuple>

namespace eigenscope::train {

struct DeviceCache::Weights {
    std::string key;
    /// The pre-trained tensors by name. Empty until they are cached.
    std::map<std::string, at::Tensor> values;
    LoadReport report;
};

DeviceCache::DeviceCache() : weights_(std::make_unique<Weights>()) {}
DeviceCache::~DeviceCache() = default;

void DeviceCache::keep_training(std::unique_ptr<Trainer::State> training) {
    training_ = std::move(training);
}

void DeviceCache::drop_training_unless_like(const TrainingSetup& setup) {
    // The labels' values are not compared, since a trainer may have standardised them and nothing that is kept depends
    // on them.
    const auto all_but_seed = [](const TrainingSetup& of) {
        return std::tie(of.model_hash, of.classes, of.keep_head, of.settings, of.method, of.parameters, of.with,
                        of.task, of.texts, of.pairs, of.labels.classes, of.bias_log_probabilities, of.compute);
    };
    // A model's hash does not cover its modules, so a state with modules is never reused.
    if (training_ &&
        (training_->setup.modules || setup.modules || all_but_seed(training_->setup) != all_but_seed(setup))) {
        training_.reset();
        release_device_memory();
    }
}

std::unique_ptr<Trainer::State> DeviceCache::take_training_like(const TrainingSetup& setup) {
    drop_training_unless_like(setup);
    return std::move(training_);
}

bool has_room_to_keep(const model::Model& model) {
    constexpr std::uint64_t least_room = 20;
    return least_room * model::bytes_of(model.weights()) <= model::memory_of(model.compute().device);
}

void LoadedModel::State::load_pretrained(const TrainingSetup& setup, std::optional<std::uint64_t> new_head_seed,
                                         const Progress& progress) {
    if (setup.kept == nullptr) {
        load_pretrained(setup.model_folder, new_head_seed, progress);
        return;
    }
    auto& kept = setup.kept->weights();
    const auto device = model.compute().device;
    const auto key = fmt::format("{} {} {} {}", setup.model_hash, setup.classes, setup.keep_head, device.str());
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
    load_pretrained(setup.model_folder, new_head_seed, progress);
    if ((asked_again || !device.is_cpu()) && has_room_to_keep(model)) {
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
