#pragma once

// Helpers that connect the kernels of cpu/ to tensors and to autograd.

#include "core/model/kernels/cpu/array.hpp"

#include <ATen/core/Tensor.h>
#include <ATen/core/grad_mode.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>

namespace eigenscope::model {

using torch::autograd::AutogradContext;
using Tensors = std::vector<at::Tensor>;

/// The tensor must be contiguous, and float32 or bfloat16.
inline cpu::Array array_of(const at::Tensor& tensor) {
    return {tensor.data_ptr(), tensor.scalar_type() == at::kBFloat16};
}

/// Returns null for an undefined tensor.
inline float* floats_in(const at::Tensor& tensor) {
    return tensor.defined() ? tensor.data_ptr<float>() : nullptr;
}

/// Whether a backward pass may follow, so that a kernel must keep what it needs.
inline bool is_recorded(std::initializer_list<at::Tensor> inputs) {
    return at::GradMode::is_enabled() && std::ranges::any_of(inputs, &at::Tensor::requires_grad);
}

/// Keeps a kernel's description for its backward pass; autograd itself takes only tensors and numbers.
template <typename Kernel>
class KeptKernel : public torch::CustomClassHolder {
public:
    explicit KeptKernel(Kernel kernel) : kernel_(std::move(kernel)) {}

    static void keep(AutogradContext* context, Kernel kernel) {
        context->saved_data["kernel"] = c10::IValue::make_capsule(c10::make_intrusive<KeptKernel>(std::move(kernel)));
    }
    static const Kernel& in(AutogradContext* context) {
        return static_cast<const KeptKernel&>(*context->saved_data["kernel"].toCapsule()).kernel_;
    }

private:
    Kernel kernel_;
};

} // namespace eigenscope::model
