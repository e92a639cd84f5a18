#include "core/train/inference.hpp"

#include "core/train/memory.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/from_blob.h>

namespace eigenscope::train {
namespace {

std::size_t chunk_size(std::span<const spec::Tokens> rows, std::int64_t padded_length, std::int64_t token_budget) {
    // Bounds the padding on a GPU, where one long row lengthens all the others.
    constexpr std::size_t most_rows = 256;
    std::size_t count = 0;
    for (std::int64_t tokens = 0; count < std::min(rows.size(), most_rows) && tokens < token_budget; ++count) {
        tokens += std::max(padded_length, std::ssize(rows[count].ids));
    }
    return count;
}

} // namespace

void infer(const model::Model& model, std::span<const spec::Tokens> rows, const model::Request& request,
           const std::function<void(const model::Output&)>& take, std::string_view activity, const Progress& progress) {
    const at::NoGradGuard no_gradients;
    auto token_budget = model.compute().chunk_tokens;
    for (std::size_t done = 0; done < rows.size();) {
        progress.advance(activity, done, rows.size());
        const auto count = chunk_size(rows.subspan(done), request.padded_length, token_budget);
        std::optional<model::Output> output;
        if (fits_in_memory([&] { output = model.forward(rows.subspan(done, count), request); })) {
            take(*output);
            done += count;
        } else if (count > 1) {
            token_budget /= 2;
        } else {
            throw std::runtime_error(fmt::format("the {} has too little memory even for one row at a time; lower "
                                                 "max_length, or use a smaller model",
                                                 model.compute().device_text()));
        }
    }
    progress.advance(activity, rows.size(), rows.size());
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
