#include "core/train/update_queue.hpp"

#include "core/train/inference.hpp"
#include "core/train/memory.hpp"
#include "core/train/saved_tensors.hpp"

#include <ATen/DeviceAccelerator.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::train {
namespace {

const std::string part_rows_name = "resume/part_rows";

struct BatchTooLarge : std::bad_alloc {};

template <typename Work>
void within_memory(const Work& work) {
    if (!fits_in_memory(work)) {
        throw BatchTooLarge();
    }
}

void add_note(Update& update, const std::string& note) {
    update.note += (update.note.empty() || note.empty() ? "" : " ") + note;
}

} // namespace

UpdateQueue::UpdateQueue(const TrainingSetup& setup, const model::Model& model, const Objective& objective,
                         Batches& batches)
    : setup_(setup), model_(model), objective_(objective), batches_(batches),
      schedule_(setup.settings, setup.settings.total_steps(setup.rows())),
      optimiser_(model.weights(), setup.settings, setup.settings.total_steps(setup.rows()), model.compute()),
      graphs_(model.compute(), optimiser_), part_rows_(setup.settings.micro_batch_size) {
    for (const auto& text : setup.texts) {
        longest_text_ = std::max(longest_text_, std::ssize(text.ids));
    }
    if (setup.modules) {
        modules_.emplace(*setup.modules, model.config().hidden_size, model.compute().device);
    }
    if (const auto reason = objective.why_no_graphs(); !reason.empty()) {
        graphs_.give_up(reason);
    }
}

std::vector<spec::Tokens> UpdateQueue::texts_at(std::span<const std::int64_t> positions) const {
    std::vector<spec::Tokens> texts(positions.size());
    std::ranges::transform(positions, texts.begin(), [&](std::int64_t position) { return setup_.texts[position]; });
    return texts;
}

std::vector<MicroBatch> UpdateQueue::upload(int step, const std::optional<model::BatchSize>& size,
                                            const model::Compute& compute) {
    auto parts = batches_.after(step, part_rows_, compute);
    for (auto& part : parts) {
        const auto texts = texts_at(part.texts);
        part.tokens = model::token_count(texts);
        part.inputs = model_.upload(texts, size, compute);
        objective_.upload_inputs(part, compute);
        if (modules_) {
            std::vector<float> prompts(part.inputs->packing.rows());
            std::ranges::transform(part.texts, prompts.begin(), [&](std::int64_t text) {
                return static_cast<float>(setup_.pairs.prompt_tokens[text]);
            });
            part.modules = &*modules_;
            part.prompt_tokens = compute.upload(at::tensor(prompts).unsqueeze(1));
        }
    }
    return parts;
}

UpdateOutputs UpdateQueue::apply(const std::vector<MicroBatch>& parts) {
    optimiser_.clear_gradients();
    BatchTotals totals;
    within_memory([&] { totals = objective_.add_gradients(parts); });
    const auto gradient_norm = optimiser_.update(totals.loss);
    optimiser_.clear_gradients();
    return {at::stack({totals.loss, totals.task_loss, totals.penalty, gradient_norm}), totals.cls};
}

UpdateOutputs UpdateQueue::start_update(Update& update) {
    const auto texts = texts_at(batches_.texts_after(step_));
    update.tokens = model::token_count(texts);
    auto compute = model_.compute();
    std::optional<model::BatchSize> size;
    // A batch is split only when it fills the memory, which leaves no room for graphs and little for them to gain.
    if (compute.stream_dropout && (part_rows_ == 0 || part_rows_ >= std::ssize(batches_.rows_after(step_)))) {
        size = model::rounded_size(texts, longest_text_);
        size->examples = std::ssize(batches_.rows_after(step_));
        compute.buffers = graphs_.is_on() ? &graphs_.buffers_for(*size) : nullptr;
    }
    std::vector<MicroBatch> parts;
    within_memory([&] { parts = upload(step_, size, compute); });
    if (!size) {
        return apply(parts);
    }
    update.replayed = graphs_.has_graph(*size);
    const auto seed = parts.front().dropout_seed;
    return graphs_.update(*size, seed, [this, own = std::move(parts)] { return apply(own); });
}

bool UpdateQueue::is_too_large_for_host() {
    const auto rows = std::ssize(batches_.rows_after(step_));
    const auto part_rows = part_rows_ > 0 ? std::min<std::int64_t>(part_rows_, rows) : rows;
    if (!setup_.task->compares_texts() || !model_.compute().device.is_cpu() || part_rows == 1) {
        return false;
    }
    // About what a pass in float32 keeps of each token for the backward pass.
    const auto& config = model_.config();
    const std::int64_t token_bytes =
        std::int64_t{4} * config.layers * (10 * config.hidden_size + 2 * config.feed_forward_size);
    const auto tokens = model::token_count(texts_at(batches_.texts_after(step_))) * part_rows / rows;
    return std::cmp_greater(tokens * token_bytes, host_memory() / 2);
}

std::string UpdateQueue::halve_parts() {
    const auto batch_rows = static_cast<int>(batches_.rows_after(step_).size());
    const int rows = part_rows_ > 0 ? std::min(part_rows_, batch_rows) : batch_rows;
    if (rows == 1 || objective_.needs_whole_batch()) {
        throw TooLittleMemory(fmt::format(
            "the {} ran out of memory at update {}, {}", model_.compute().device.is_cuda() ? "GPU" : "CPU", step_ + 1,
            rows == 1 ? "even for one row at a time; lower max_length, or use lora or a smaller model"
                      : "and this method needs a whole batch at once; lower batch_size or max_length"));
    }
    part_rows_ = (rows + 1) / 2;
    return fmt::format(
        "Memory ran short at update {}, so from there each batch is taken in parts of {}. The batches are "
        "the same, but the dropout masks differ.",
        step_ + 1, part_rows_);
}

void UpdateQueue::push() {
    PendingUpdate next{
        .update = {.step = step_ + 1, .learning_rate = setup_.settings.learning_rate * schedule_.share(step_)},
        .queued_at = clock_.seconds()};
    objective_.for_each([&](Method& method) { method.before_update(step_); });
    while (is_too_large_for_host()) {
        next.update.note = halve_parts();
    }
    std::optional<UpdateOutputs> readings;
    while (!readings) {
        try {
            readings = start_update(next.update);
        } catch (const BatchTooLarge&) {
            optimiser_.clear_gradients();
            // Graphs are given up first, because smaller parts would change the results.
            if (graphs_.is_on()) {
                graphs_.give_up("there is too little memory for them");
            } else {
                next.update.note = halve_parts();
            }
        }
    }
    add_note(next.update, graphs_.take_note());

    const auto to_host = [](const at::Tensor& tensor) {
        return tensor.to(at::Device(at::kCPU), tensor.scalar_type(), /*non_blocking=*/true, /*copy=*/true);
    };
    next.readings = {to_host(readings->numbers), to_host(readings->cls)};
    if (const auto device = model_.compute().device; !device.is_cpu()) {
        next.copied.emplace(device.type()).record(at::accelerator::getCurrentStream(device.index()));
    }
    unread_.push_back(std::move(next));
    ++step_;
}

Update UpdateQueue::pop() {
    auto [update, readings, copied, queued_at] = std::move(unread_.at(0));
    unread_.pop_front();
    if (copied) {
        copied->synchronize();
    }
    const auto* numbers = readings.numbers.const_data_ptr<double>();
    update.loss = numbers[0];
    update.task_loss = numbers[1];
    update.penalty = numbers[2];
    update.gradient_norm = numbers[3];
    if (!std::isfinite(update.loss) || !std::isfinite(update.gradient_norm)) {
        unread_.clear();
        step_ = update.step - 1;
        optimiser_.continue_from(step_);
        check_finite(update.loss, update.gradient_norm, update.step, batches_.rows_after(step_));
    }
    append_rows(update.cls, readings.cls);
    // Updates overlap, so each gets the time since the previous one was read.
    const double since = std::max(queued_at, read_at_);
    read_at_ = clock_.seconds();
    update.seconds = read_at_ - since;
    return std::move(update);
}

void UpdateQueue::reset() {
    optimiser_.reset();
    part_rows_ = setup_.settings.micro_batch_size;
    step_ = 0;
    unread_.clear();
}

void UpdateQueue::save(spec::TensorSink& checkpoint) const {
    optimiser_.save(checkpoint);
    if (part_rows_ != setup_.settings.micro_batch_size) {
        save_tensor(checkpoint, part_rows_name, at::tensor(static_cast<float>(part_rows_)));
    }
}

void UpdateQueue::load(const spec::TensorSource& checkpoint, int step) {
    optimiser_.load(checkpoint);
    optimiser_.continue_from(step);
    if (std::ranges::count(checkpoint.names(), part_rows_name) > 0) {
        part_rows_ = load_tensor(checkpoint, part_rows_name, {1}).item<int>();
    }
    step_ = step;
}

} // namespace eigenscope::train
