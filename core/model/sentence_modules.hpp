#pragma once

#include "core/model/packing.hpp"
#include "core/spec/sentence_model.hpp"

#include <ATen/core/Tensor.h>

#include <functional>
#include <vector>

namespace eigenscope::model {

/// The modules of a sentence-transformers checkpoint that follow its encoder. They compute in float32.
class SentenceModules {
public:
    /// `width` is the encoder's. Throws InputError if a module's weights are missing or do not fit.
    SentenceModules(const spec::SentenceModel& model, std::int64_t width, at::Device device);

    /// Turns the top layer's packed states into one vector for each row, which starts with that many prompt tokens.
    at::Tensor embed(const Packing& packing, const at::Tensor& states, int prompt_tokens) const;
    /// The same, where `prompt_tokens` is rows × 1 on the device.
    at::Tensor embed(const Packing& packing, const at::Tensor& states, const at::Tensor& prompt_tokens) const;

private:
    std::vector<std::string> pooling_modes_;
    bool pools_prompt_;
    std::vector<std::function<at::Tensor(const at::Tensor&)>> layers_;
};

} // namespace eigenscope::model
