#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"
#include "core/model/model.hpp"

#include <ATen/core/Tensor.h>

#include <functional>
#include <span>
#include <string_view>

namespace eigenscope::train {

/// Runs the rows through the model in chunks, without gradients, and passes each chunk's output to `take` in order, on
/// any thread. The chunks depend only on the rows' lengths and order, unless memory runs out.
void infer(const model::Model& model, std::span<const spec::Tokens> rows, const model::Request& request,
           const std::function<void(const model::Output&)>& take, std::string_view activity, const Progress& progress);

/// The tensor shares the matrix's memory. Throws InputError unless its vectors have that width.
at::Tensor as_tensor(const Matrix& vectors, int width);

/// Moves the vectors to the model's device, without a copy on the CPU. Throws InputError if the head cannot read them.
at::Tensor head_inputs(const model::Model& model, const Matrix& vectors);

/// The head's logits for the vectors, without dropout.
Matrix head_logits(const model::Model& model, const Matrix& vectors);

/// Appends the rows of a float32 tensor to the matrix.
void append_rows(Matrix& matrix, const at::Tensor& rows);

} // namespace eigenscope::train
