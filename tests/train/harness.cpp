#include "tests/train/harness.hpp"

#include "core/model/compute.hpp"
#include "core/spec/methods.hpp"
#include "core/train/devices.hpp"
#include "tests/support/fixtures.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::test {
namespace {

/// Returns `settings`, overridden by `changes`.
spec::Values merged_values(const nlohmann::json& settings, spec::Values changes) {
    for (const auto& [name, value] : settings.items()) {
        if (value.is_boolean()) {
            changes.emplace(name, value.get<bool>());
        } else if (value.is_number_integer()) {
            changes.emplace(name, value.get<std::int64_t>());
        } else if (value.is_number()) {
            changes.emplace(name, value.get<double>());
        } else {
            changes.emplace(name, value.get<std::string>());
        }
    }
    return changes;
}

} // namespace

std::vector<std::string> MemoryCheckpoint::names() const {
    std::vector<std::string> keys;
    std::ranges::transform(shapes, std::back_inserter(keys), [](const auto& entry) { return entry.first; });
    return keys;
}

void MemoryCheckpoint::read(const std::string& name, std::span<float> values) const {
    ASSERT_EQ(arrays.at(name).size(), values.size()) << name;
    std::ranges::copy(arrays.at(name), values.begin());
}

void MemoryCheckpoint::write(const std::string& name, const spec::Shape& shape, std::span<const float> values) {
    EXPECT_TRUE(shapes.emplace(name, shape).second) << name << " is written twice";
    arrays[name].assign(values.begin(), values.end());
}

FixedOrder::FixedOrder(const std::string& device) {
    train::choose_algorithms({{"deterministic", true}, {"device", device}});
}

FixedOrder::~FixedOrder() {
    train::choose_algorithms({});
}

ReferenceCase training_case(const std::string& name) {
    return ReferenceCase(reference_folder("training") / name);
}

spec::TrainingSettings settings_of(const ReferenceCase& reference, const std::string& device,
                                   const spec::Values& changes) {
    auto settings = merged_values(reference["training"], changes);
    settings.insert({{"device", device}, {"precision", "fp32"}});
    const auto parameters = spec::training_parameters(spec::read_model_config(reference.model()));
    return spec::TrainingSettings(spec::resolve(parameters, settings));
}

Matrix bias_of(const ReferenceCase& reference) {
    Matrix bias(reference["bias"].size(), reference["classes"]);
    for (std::size_t row = 0; row < bias.rows; ++row) {
        std::ranges::copy(reference["bias"][row].get<std::vector<float>>(), bias.row(row).begin());
    }
    return bias;
}

train::TrainingSetup setup_of(const ReferenceCase& reference, const std::string& device, const spec::Values& training,
                              const spec::Values& parameters) {
    const auto config = spec::read_model_config(reference.model());
    const auto& method = spec::find_method(reference["method"].get<std::string>());
    spec::MethodValues with;
    for (const auto& [name, values] : reference["with"].items()) {
        with[name] = spec::resolve_method(spec::find_method(name), config, merged_values(values, {}));
    }
    return {.model_folder = reference.model(),
            .classes = reference["classes"],
            .keep_head = reference["keep_head"],
            .settings = settings_of(reference, device, training),
            .method = method.name,
            .parameters = spec::resolve_method(method, config, merged_values(reference["parameters"], parameters)),
            .with = with,
            .seed = reference["seed"],
            .texts = reference.rows(),
            .labels = {.classes = reference["labels"]},
            .bias_log_probabilities = bias_of(reference)};
}

train::TrainingSetup reference_setup(const ReferenceCase& reference, const std::string& device,
                                     const std::string& precision) {
    static std::map<std::string, model::Compute> computes;
    auto& compute = computes[device + precision] = model::choose_compute(device, precision);
    compute.stream_noise = false;
    auto setup = setup_of(reference, device, {{"precision", precision}});
    setup.compute = &compute;
    return setup;
}

void start_as_reference(train::Trainer& trainer, const train::TrainingSetup& setup, const ReferenceCase& reference) {
    train::Trainer donor(setup, {});
    donor.start({});
    auto checkpoint = resume_state_of(donor);
    for (const auto& [name, values] : reference.arrays("initial")) {
        checkpoint.arrays.at((checkpoint.arrays.contains("weights/" + name) ? "weights/" : "resume/") + name) = values;
    }
    trainer.resume(checkpoint, 0, {});
}

std::vector<train::Update> update_to_end(train::Trainer& trainer) {
    std::vector<train::Update> updates;
    while (trainer.step() < trainer.total_steps()) {
        trainer.queue_update();
        while (trainer.unread_updates() > std::min(trainer.updates_ahead(), trainer.total_steps() - trainer.step())) {
            updates.push_back(trainer.read_update());
        }
    }
    return updates;
}

std::vector<train::Update> finish(train::Trainer& trainer) {
    auto updates = update_to_end(trainer);
    trainer.finish();
    return updates;
}

void expect_reference_updates(const std::vector<train::Update>& updates, const ReferenceCase& reference,
                              double tolerance) {
    ASSERT_EQ(updates.size(), reference["updates"].size());
    for (const auto& update : updates) {
        SCOPED_TRACE(fmt::format("update {}", update.step));
        const auto& expected = reference["updates"].at(update.step - 1);
        EXPECT_NEAR(update.loss, expected["loss"], tolerance);
        EXPECT_NEAR(update.task_loss, expected["task_loss"], tolerance);
        EXPECT_NEAR(update.penalty, expected["penalty"], tolerance);
        EXPECT_NEAR(update.gradient_norm / expected["gradient_norm"].get<double>(), 1, 10 * tolerance);
        EXPECT_DOUBLE_EQ(update.learning_rate, expected["learning_rate"]);
        EXPECT_EQ(update.tokens, expected["tokens"]);
    }
}

MemoryCheckpoint weights_of(const train::Trainer& trainer) {
    MemoryCheckpoint checkpoint;
    trainer.save_weights(checkpoint);
    return checkpoint;
}

MemoryCheckpoint resume_state_of(const train::Trainer& trainer) {
    MemoryCheckpoint checkpoint;
    trainer.save_for_resume(checkpoint);
    return checkpoint;
}

MemoryCheckpoint spoilt_for_second_batch(const train::TrainingSetup& setup) {
    train::Trainer donor(setup, {});
    donor.start({});
    auto checkpoint = resume_state_of(donor);
    // Only the second batch has a row as long as 20 tokens.
    checkpoint.arrays.at("weights/bert.embeddings.position_embeddings.weight").at(19 * 16) = INFINITY;
    return checkpoint;
}

} // namespace eigenscope::test
