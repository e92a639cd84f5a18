#include "core/train/inference.hpp"

#include "core/model/kernels/cpu/threads.hpp"
#include "core/train/memory.hpp"

#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/from_blob.h>

#include <atomic>
#include <mutex>

namespace eigenscope::train {
namespace {

using Rows = std::span<const spec::Tokens>;

std::size_t chunk_size(Rows rows, std::int64_t padded_length, std::int64_t token_budget) {
    // Bounds the padding on a GPU, where one long row lengthens all the others.
    constexpr std::size_t most_rows = 256;
    std::size_t count = 0;
    for (std::int64_t tokens = 0; count < std::min(rows.size(), most_rows) && tokens < token_budget; ++count) {
        tokens += std::max(padded_length, std::ssize(rows[count].ids));
    }
    return count;
}

/// Returns the first chunks of `rows`. Their number is the largest possible multiple of the number of CPU threads.
std::vector<Rows> chunks_to_share(Rows rows, std::int64_t padded_length, std::int64_t token_budget) {
    std::vector<Rows> chunks;
    for (; !rows.empty(); rows = rows.subspan(chunks.back().size())) {
        chunks.push_back(rows.first(chunk_size(rows, padded_length, token_budget)));
    }
    chunks.resize(chunks.size() / at::get_num_threads() * at::get_num_threads());
    return chunks;
}

/// Gives each thread whole chunks, so that none waits for another after every operator. `take` gets the outputs one at
/// a time, in their order, up to the first chunk for which memory runs out.
void forward_side_by_side(const model::Model& model, const std::vector<Rows>& chunks, const model::Request& request,
                          const std::function<void(const model::Output&)>& take) {
    std::atomic<std::size_t> begun = 0;
    std::mutex taking;
    std::map<std::size_t, model::Output> waiting;
    std::size_t taken = 0;
    model::cpu::on_every_thread([&] {
        const at::NoGradGuard no_gradients;
        try {
            for (auto chunk = begun++; chunk < chunks.size(); chunk = begun++) {
                std::optional<model::Output> output;
                if (!fits_in_memory([&] { output = model.forward(chunks[chunk], request); })) {
                    begun = chunks.size();
                    return;
                }
                const std::scoped_lock lock(taking);
                waiting.emplace(chunk, std::move(*output));
                for (; const auto next = waiting.extract(taken); ++taken) {
                    take(next.mapped());
                }
            }
        } catch (...) {
            begun = chunks.size();
            throw;
        }
    });
}

} // namespace

void infer(const model::Model& model, std::span<const spec::Tokens> rows, const model::Request& request,
           const std::function<void(const model::Output&)>& take, std::string_view activity, const Progress& progress) {
    const at::NoGradGuard no_gradients;
    auto token_budget = model.compute().chunk_tokens;
    std::size_t done = 0;
    const auto take_next = [&](const model::Output& output) {
        take(output);
        done += output.packing.rows();
        progress.advance(activity, done, rows.size());
    };
    progress.advance(activity, 0, rows.size());
    bool may_share = model.compute().device.is_cpu() && at::get_num_threads() > 1;
    while (done < rows.size()) {
        // The first chunk runs alone, since the model rounds and stacks its weights during that pass.
        if (done > 0 && std::exchange(may_share, false)) {
            const auto chunks = chunks_to_share(rows.subspan(done), request.padded_length, token_budget);
            forward_side_by_side(model, chunks, request, take_next);
            continue;
        }
        const auto count = chunk_size(rows.subspan(done), request.padded_length, token_budget);
        std::optional<model::Output> output;
        if (fits_in_memory([&] { output = model.forward(rows.subspan(done, count), request); })) {
            take_next(*output);
        } else if (count > 1) {
            token_budget /= 2;
        } else {
            throw TooLittleMemory(fmt::format("the {} has too little memory even for one row at a time; lower "
                                              "max_length, or use a smaller model",
                                              model.compute().device.is_cuda() ? "GPU" : "CPU"));
        }
    }
}

at::Tensor as_tensor(const Matrix& vectors, int width) {
    if (vectors.rows > 0 && std::cmp_not_equal(vectors.columns, width)) {
        throw InputError("the head reads vectors of {} dimensions, not {}", width, vectors.columns);
    }
    // Tensors cannot be constant, but nothing writes to this one.
    return at::from_blob(const_cast<float*>(vectors.values.data()), {static_cast<std::int64_t>(vectors.rows), width});
}

at::Tensor head_inputs(const model::Model& model, const Matrix& vectors) {
    if (!model.network().head) {
        throw InputError("this model has no classification head");
    }
    return as_tensor(vectors, model.config().hidden_size).to(model.compute().device);
}

Matrix head_logits(const model::Model& model, const Matrix& vectors) {
    constexpr std::int64_t chunk_rows = 4096;
    const at::NoGradGuard no_gradients;
    model::Dropout off;
    Matrix logits;
    for (const auto& chunk : head_inputs(model, vectors).split(chunk_rows)) {
        append_rows(logits, (*model.network().head)(chunk, off));
    }
    return logits;
}

void append_rows(Matrix& matrix, const at::Tensor& rows) {
    const auto host = rows.detach().cpu().contiguous();
    const auto* values = host.const_data_ptr<float>();
    matrix.values.insert(matrix.values.end(), values, values + host.numel());
    matrix.rows += host.size(0);
    matrix.columns = host.size(1);
}

} // namespace eigenscope::train
