#include "core/train/trainer.hpp"

#include "core/base/random.hpp"
#include "core/spec/methods.hpp"
#include "core/train/device_cache.hpp"
#include "core/train/head_start.hpp"
#include "core/train/memory.hpp"
#include "core/train/saved_tensors.hpp"
#include "core/train/standardising.hpp"
#include "core/train/trainer_state.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/_foreach_norm.h>
#include <ATen/ops/stack.h>

#include <cmath>
#include <set>

namespace eigenscope::train {
namespace {

const std::string best_prefix = "resume/best/";

spec::ModelConfig config_for(const TrainingSetup& setup) {
    auto config = spec::read_model_config(setup.model_folder);
    if (setup.keep_head && config.head_labels.empty()) {
        throw InputError("{} has no classification head to keep", setup.model_folder.string());
    }
    return setup.settings.applied_to(std::move(config));
}

TrainingData training_data_of(const TrainingSetup& setup) {
    if (const auto& debias = spec::find_method(setup.method).debias;
        !debias.empty() && debias != setup.settings.debias) {
        throw InputError("the method {} needs debias = \"{}\"", setup.method, debias);
    }
    return {*setup.task,
            setup.settings,
            setup.seed,
            setup.rows(),
            setup.classes,
            setup.labels,
            setup.bias_log_probabilities,
            setup.texts,
            &setup.pairs};
}

/// A word that is in no training row never has a gradient, so without decay AdamW leaves its vector exactly as it is.
void train_only_seen_words(model::Model& model, const TrainingSetup& setup) {
    auto& words = *model.network().embeddings.words;
    if (!words.trained || setup.settings.weight_decay > 0) {
        return;
    }
    std::set<std::int64_t> seen;
    for (const auto& text : setup.texts) {
        seen.insert(text.ids.begin(), text.ids.end());
    }
    if (model.network().decoder_embeddings) {
        seen.insert(model.config().decoder.start_id);
    }
    words.train_only_rows({seen.begin(), seen.end()});
}

/// Sums only over the weights that the trained model keeps.
double squared_gradient_norm(const model::Model& model) {
    std::vector<at::Tensor> gradients;
    for (const auto& weight : model.weights()) {
        if (weight.role != model::Role::auxiliary && weight.leaf().grad().defined()) {
            gradients.push_back(weight.leaf().grad());
        }
    }
    return at::stack(at::_foreach_norm(gradients)).to(at::kDouble).square().sum().item<double>();
}

void save_model(spec::TensorSink& checkpoint, const model::Model& model, bool with_auxiliary) {
    NamedTensors tensors;
    for (const auto& weight : model.weights()) {
        if (with_auxiliary || weight.role != model::Role::auxiliary) {
            tensors.emplace_back(saved_name(weight), weight.value);
        }
    }
    save_tensors(checkpoint, tensors);
}

} // namespace

Trainer::State::State(TrainingSetup given)
    : setup(std::move(given)),
      loaded(std::make_unique<LoadedModel::State>(
          setup.model_folder, config_for(setup), setup.classes,
          setup.compute != nullptr ? *setup.compute
                                   : model::choose_compute(setup.settings.device, setup.settings.precision))),
      model(loaded.state_->model), objective(loaded.state_->objective), batches(training_data_of(setup)) {}

void Trainer::State::start_again_as(const State& fresh) {
    setup = fresh.setup;
    batches.emplace(training_data_of(setup));
    for (auto own = model.weights().begin(); const auto& weight : fresh.model.weights()) {
        own++->assign(weight.value);
    }
    loaded.state_->units = fresh.loaded.state_->units;
    updates->reset();
    seconds_ahead = fresh.seconds_ahead;
    final_step.reset();
}

double Trainer::State::loss_unit() const {
    return setup.task->loss_unit(loaded.state_->units);
}

Trainer::Trainer(TrainingSetup setup, const Progress& progress) : state_(std::make_unique<State>(std::move(setup))) {
    const auto& own = state_->setup;
    state_->model.check_rows(own.texts);
    if (own.kept != nullptr) {
        own.kept->drop_training_unless_like(own);
    }
    const auto head_seed = own.keep_head ? std::nullopt : std::optional(derive_seed(own.seed, "head"));
    state_->loaded.state_->load_pretrained(own, head_seed, progress);
    if (head_seed && own.settings.linear_head_start) {
        start_head_as_linear(state_->model, *head_seed);
    }
    state_->loaded.state_->units = own.task->start_head(state_->setup, state_->model, progress);
}

Trainer::~Trainer() {
    if (state_->final_step && state_->updates) {
        auto& kept = *state_->setup.kept;
        kept.keep_training(std::move(state_));
    }
}

const LoadedModel& Trainer::model() const {
    return state_->loaded;
}

LoadedModel& Trainer::model() {
    return state_->loaded;
}

int Trainer::step() const {
    return state_->final_step.value_or(state_->updates ? state_->updates->step() : 0);
}

int Trainer::total_steps() const {
    return state_->setup.settings.total_steps(state_->setup.rows());
}

void Trainer::start(const Progress& progress) {
    auto& state = *state_;
    if (state.objective) {
        throw std::logic_error("a trainer starts or resumes once");
    }
    const auto& setup = state.setup;
    const at::NoGradGuard no_gradients;
    state.objective.emplace(setup.method, setup.with,
                            MethodSetup{state.model, setup.parameters, derive_seed(setup.seed, "method")},
                            [&](Method& method) { state.seconds_ahead += method.read_pretrained(setup, progress); });
    // A prefix or a prompt leaves less room for the rows.
    state.model.check_rows(setup.texts);
    train_only_seen_words(state.model, setup);
    state.objective->for_each([&](Method& method) { state.seconds_ahead += method.prepare(setup, progress); });
    if (auto earlier = setup.kept != nullptr ? setup.kept->take_training_like(setup) : nullptr) {
        earlier->start_again_as(state);
        state_ = std::move(earlier);
    } else {
        state.updates.emplace(setup, state.model, *state.objective, *state.batches);
    }
}

void Trainer::resume(const spec::TensorSource& checkpoint, int step, const Progress& progress) {
    if (step < 0 || step > total_steps()) {
        throw InputError("the checkpoint is from update {}, but this run has {}", step, total_steps());
    }
    start(progress);
    const auto names = checkpoint.names();
    for (const auto& weight : state_->model.weights()) {
        weight.assign(load_tensor(checkpoint, saved_name(weight), weight.shape));
        if (std::ranges::count(names, best_prefix + weight.name) > 0) {
            state_->best[weight.name] = load_tensor(checkpoint, best_prefix + weight.name, weight.shape);
        }
    }
    state_->updates->load(checkpoint, step);
}

void Trainer::finish_from(const spec::TensorSource& checkpoint, const Progress& progress) {
    start(progress);
    for (const auto& weight : state_->model.weights()) {
        weight.assign(load_tensor(checkpoint, saved_name(weight), weight.shape));
    }
    finish();
    state_->final_step = total_steps();
}

void Trainer::queue_update() {
    if (!state_->updates || state_->final_step || step() >= total_steps()) {
        throw std::logic_error("a trainer updates only between its start and its last step");
    }
    state_->updates->push();
}

Update Trainer::read_update() {
    auto update = state_->updates.value().pop();
    update.seconds += state_->seconds_ahead / total_steps();
    update.loss *= state_->loss_unit();
    update.task_loss *= state_->loss_unit();
    return update;
}

int Trainer::unread_updates() const {
    return state_->updates ? state_->updates->unread() : 0;
}

int Trainer::updates_ahead() const {
    return state_->model.compute().updates_ahead;
}

Update Trainer::update() {
    queue_update();
    return read_update();
}

std::optional<GradientSizes> Trainer::gradient_sizes() {
    constexpr int wanted_rows = 32;
    constexpr int most_batches = 4;
    auto& state = *state_;
    const auto penalties = penalty_weights();
    if (penalties.empty()) {
        return std::nullopt;
    }
    const int batches = std::clamp(wanted_rows / state.setup.settings.batch_size, 1, most_batches);
    GradientSizes sizes;
    const auto size_of = [&](const std::string& term) {
        double squares = 0;
        sizes.task_loss = 0;
        for (int batch = 0; batch < batches; ++batch) {
            state.updates->clear_gradients();
            const auto totals = state.objective->add_gradients_of(term, state.updates->parts_after(step() + batch));
            squares += squared_gradient_norm(state.model);
            sizes.task_loss += state.loss_unit() * totals.task_loss.item<double>() / batches;
        }
        return std::sqrt(squares / batches);
    };
    const bool measured = fits_in_memory([&] {
        for (const auto& [method, weight] : penalties) {
            sizes.penalties[method] = size_of(method);
        }
        sizes.task = size_of("");
    });
    state.updates->clear_gradients();
    return measured ? std::optional(sizes) : std::nullopt;
}

void Trainer::mark_best() {
    for (const auto& weight : state_->model.weights()) {
        // An adapter may hold state that changes without a gradient.
        if (weight.role == model::Role::adapter || (weight.trained && weight.role != model::Role::auxiliary)) {
            state_->best[weight.name] =
                weight.value.detach().to(at::kCPU, at::kFloat, /*non_blocking=*/false, /*copy=*/true);
        }
    }
}

void Trainer::finish() {
    state_->final_step = step();
    if (state_->setup.kept == nullptr || !state_->updates->has_graphs() || !has_room_to_keep(state_->model)) {
        state_->updates.reset();
    }
    for (const auto& weight : state_->model.weights()) {
        if (const auto best = state_->best.extract(weight.name)) {
            weight.assign(best.mapped());
        }
    }
    state_->objective->for_each(&Method::after_last_update);
}

std::map<std::string, double> Trainer::penalty_weights() const {
    return state_->objective->penalty_weights();
}

std::int64_t Trainer::trainable_parameters() const {
    std::int64_t count = 0;
    for (const auto& weight : state_->model.weights()) {
        count += weight.trained ? weight.value.numel() : 0;
    }
    return count;
}

void Trainer::save_weights(spec::TensorSink& checkpoint) const {
    save_model(checkpoint, state_->model, /*with_auxiliary=*/false);
    save_units(checkpoint, state_->loaded.state_->units);
}

void Trainer::save_for_resume(spec::TensorSink& checkpoint) const {
    if (!state_->updates || state_->final_step || unread_updates() > 0) {
        throw std::logic_error("a trainer can be saved only once it has started, and between updates");
    }
    save_model(checkpoint, state_->model, /*with_auxiliary=*/true);
    save_units(checkpoint, state_->loaded.state_->units);
    for (const auto& [name, value] : state_->best) {
        save_tensor(checkpoint, best_prefix + name, value);
    }
    state_->updates->save(checkpoint);
}

} // namespace eigenscope::train
