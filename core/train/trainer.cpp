#include "core/train/trainer.hpp"

#include "core/base/random.hpp"
#include "core/spec/methods.hpp"
#include "core/train/batches.hpp"
#include "core/train/inference.hpp"
#include "core/train/memory.hpp"
#include "core/train/model_state.hpp"
#include "core/train/optimiser.hpp"
#include "core/train/saved_tensors.hpp"
#include "core/train/stopwatch.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <set>

namespace eigenscope::train {
namespace {

const std::string part_rows_name = "resume/part_rows";

spec::ModelConfig config_for(const Job& job) {
    auto config = spec::read_model_config(job.model_folder);
    if (job.keep_head && config.head_labels.empty()) {
        throw InputError("{} has no classification head to keep", job.model_folder.string());
    }
    return job.settings.applied_to(std::move(config));
}

Lesson lesson_of(const Job& job) {
    if (const auto& debias = spec::find_method(job.method).debias; !debias.empty() && debias != job.settings.debias) {
        throw InputError("the method {} needs debias = \"{}\"", job.method, debias);
    }
    return {job.settings, job.seed, job.rows.size(), job.classes, job.labels, job.bias_log_probabilities};
}

/// A word that is in no training row never has a gradient, so without decay AdamW leaves its vector exactly as it is.
void train_only_seen_words(model::Model& model, const Job& job) {
    auto& words = *model.network().embeddings.words;
    if (!words.trained || job.settings.weight_decay > 0) {
        return;
    }
    std::set<std::int64_t> seen;
    for (const auto& row : job.rows) {
        seen.insert(row.ids.begin(), row.ids.end());
    }
    if (model.network().decoder_embeddings) {
        seen.insert(model.config().decoder.start_id);
    }
    words.train_only_rows({seen.begin(), seen.end()});
}

/// Sums over a batch's parts. They stay on the device until the update reads them, all at once.
struct BatchTotals {
    at::Tensor task_loss;
    at::Tensor penalty;
    at::Tensor cls;
};

BatchTotals compute_gradients(const model::Model& model, Method& method, const std::vector<MicroBatch>& parts) {
    const at::AutoGradMode with_gradients(true);
    const auto zero = at::zeros({}, at::dtype(at::kDouble).device(model.compute().device));
    BatchTotals totals{.task_loss = zero.clone(), .penalty = zero.clone()};
    std::vector<at::Tensor> cls;
    for (const auto& part : parts) {
        const auto output = model.forward(part.rows, {.dropout_seed = part.dropout_seed, .layers = method.layers()});
        const auto task_loss = part.task_loss(output.logits);
        auto loss = task_loss.mul(method.loss_weights().task);
        if (const auto penalty = method.penalty(part, output); penalty.defined()) {
            loss = loss.add(penalty, method.loss_weights().penalty);
            totals.penalty += penalty.detach();
        }
        loss.backward();
        totals.task_loss += task_loss.detach();
        cls.push_back(output.cls.detach());
    }
    const at::NoGradGuard no_gradients;
    if (const auto penalty = method.adjust_gradients(); penalty.defined()) {
        totals.penalty += penalty;
    }
    totals.cls = at::cat(cls);
    return totals;
}

} // namespace

struct Trainer::State {
    explicit State(Job given)
        : job(std::move(given)), compute(model::choose_compute(job.settings.device, job.settings.precision)),
          loaded(std::make_unique<LoadedModel::State>(job.model_folder, config_for(job), job.classes, compute)),
          model(loaded.state_->model), method(loaded.state_->method), batches(lesson_of(job), compute),
          part_rows(job.settings.micro_batch_size) {}

    std::vector<MicroBatch> next_parts() {
        auto parts = batches.after(step, part_rows);
        for (auto& part : parts) {
            for (const auto index : part.indices) {
                part.rows.push_back(job.rows[index]);
            }
        }
        return parts;
    }

    /// After `rows` did not fit in memory. Returns what the user should be told.
    std::string halve_parts(int rows) {
        if (rows == 1 || method->needs_whole_batch()) {
            throw std::runtime_error(
                fmt::format("the {} ran out of memory at update {}, {}", compute.device_text(), step + 1,
                            rows == 1 ? "even for one row at a time; lower max_length, or use lora or a smaller model"
                                      : "and this method needs a whole batch at once; lower batch_size or max_length"));
        }
        part_rows = (rows + 1) / 2;
        return fmt::format("Memory ran out at update {}, so from there each batch is taken in parts of {}. The batches "
                           "are the same, but the dropout masks are other ones.",
                           step + 1, part_rows);
    }

    Job job;
    model::Compute compute;
    LoadedModel loaded;
    model::Model& model;
    std::unique_ptr<Method>& method;
    Batches batches;
    std::optional<Optimiser> optimiser;
    /// Rows in memory at once; 0 for a whole batch.
    int part_rows;
    double seconds_ahead = 0;
    int step = 0;
};

Trainer::Trainer(Job job, const Progress& progress) : state_(std::make_unique<State>(std::move(job))) {
    const auto& kept = state_->job;
    state_->model.check_rows(kept.rows);
    const auto head_seed = kept.keep_head ? std::nullopt : std::optional(derive_seed(kept.seed, "head"));
    state_->loaded.state_->load_pretrained(kept.model_folder, head_seed, progress);
}

Trainer::~Trainer() = default;

const LoadedModel& Trainer::model() const {
    return state_->loaded;
}

int Trainer::step() const {
    return state_->step;
}

int Trainer::total_steps() const {
    return state_->job.settings.total_steps(state_->job.rows.size());
}

void Trainer::start(const Progress& progress) {
    auto& state = *state_;
    if (state.method) {
        throw std::logic_error("a trainer starts or resumes once");
    }
    const auto& job = state.job;
    const at::NoGradGuard no_gradients;
    state.method = make_method(
        job.method, {.model = state.model, .parameters = job.parameters, .seed = derive_seed(job.seed, "method")});
    // A prefix or a prompt leaves less room for the rows.
    state.model.check_rows(job.rows);
    train_only_seen_words(state.model, job);
    state.seconds_ahead = state.method->prepare(job, progress);
    state.optimiser.emplace(state.model.weights(), job.settings, state.compute);
}

void Trainer::resume(const spec::TensorSource& checkpoint, int step, const Progress& progress) {
    if (step < 0 || step > total_steps()) {
        throw InputError("the checkpoint is from update {}, but this run has {}", step, total_steps());
    }
    start(progress);
    for (const auto& weight : state_->model.weights()) {
        weight.assign(load_tensor(checkpoint, saved_name(weight), weight.shape));
    }
    state_->optimiser->load(checkpoint);
    if (std::ranges::count(checkpoint.names(), part_rows_name) > 0) {
        state_->part_rows = load_tensor(checkpoint, part_rows_name, {1}).item<int>();
    }
    state_->step = step;
}

Update Trainer::update() {
    auto& state = *state_;
    if (!state.optimiser || state.step >= total_steps()) {
        throw std::logic_error("a trainer updates only between its start and its last step");
    }
    const Stopwatch stopwatch;
    Update update{.step = state.step + 1,
                  .learning_rate = scheduled_rate(state.job.settings, state.step, total_steps())};
    state.optimiser->clear_gradients();
    state.method->before_update(state.step);
    auto parts = state.next_parts();
    BatchTotals totals;
    while (!fits_in_memory([&] { totals = compute_gradients(state.model, *state.method, parts); })) {
        state.optimiser->clear_gradients();
        update.note = state.halve_parts(static_cast<int>(parts.front().rows.size()));
        parts = state.next_parts();
    }
    const auto& weights = state.method->loss_weights();
    const auto loss = totals.task_loss.mul(weights.task).add(totals.penalty, weights.penalty);
    const auto gradient_norm = state.optimiser->update(update.step, update.learning_rate, loss);
    state.optimiser->clear_gradients();

    // Only now, with the whole update queued, does the host wait for a GPU.
    const auto numbers = at::stack({loss, totals.task_loss, totals.penalty, gradient_norm}).cpu();
    update.loss = numbers[0].item<double>();
    update.task_loss = numbers[1].item<double>();
    update.penalty = numbers[2].item<double>();
    update.gradient_norm = numbers[3].item<double>();
    check_finite(update.loss, update.gradient_norm, update.step, parts);
    state.step = update.step;

    for (const auto& part : parts) {
        for (const auto& row : part.rows) {
            update.tokens += std::ssize(row.ids);
        }
    }
    append_rows(update.cls, totals.cls);
    update.seconds = stopwatch.seconds() + state.seconds_ahead / total_steps();
    return update;
}

void Trainer::save_weights(spec::TensorSink& checkpoint) const {
    for (const auto& weight : state_->model.weights()) {
        if (weight.role != model::Role::auxiliary) {
            save_tensor(checkpoint, saved_name(weight), weight.value);
        }
    }
}

void Trainer::save_for_resume(spec::TensorSink& checkpoint) const {
    if (!state_->optimiser) {
        throw std::logic_error("a trainer that has not started has nothing to resume from");
    }
    for (const auto& weight : state_->model.weights()) {
        save_tensor(checkpoint, saved_name(weight), weight.value);
    }
    state_->optimiser->save(checkpoint);
    if (state_->part_rows != state_->job.settings.micro_batch_size) {
        save_tensor(checkpoint, part_rows_name, at::tensor(static_cast<float>(state_->part_rows)));
    }
}

} // namespace eigenscope::train
