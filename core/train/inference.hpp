#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"
#include "core/model/model.hpp"

#include <ATen/core/Tensor.h>

#include <functional>
#include <span>
#include <string_view>

namespace eigenscope::train {

/// Runs the rows through the model without gradients, in chunks that depend on their lengths and order alone unless
/// memory runs out, and hands `take` each chunk's output in turn, on any thread.
void infer(const model::Model& model, std::span<const spec::Tokens> rows, const model::Request& request,
           const std::function<void(const model::Output&)>& take, std::string_view activity, const Progress& progress);

/// Shares the matrix's memory. Throws InputError unless its vectors have that width.
at::Tensor as_tensor(const Matrix& vectors, int width);

/// The vectors on the model's device; on a CPU, not copied. Throws InputError if its head cannot read them.
at::Tensor head_inputs(const model::Model& model, const Matrix& vectors);

/// The head's logits for them, without dropout.
Matrix head_logits(const model::Model& model, const Matrix& vectors);

/// Adds the rows of a float32 tensor below the matrix's own.
void append_rows(Matrix& matrix, const at::Tensor& rows);

} // namespace eigenscope::train
