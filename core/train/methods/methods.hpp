#pragma once

#include "core/train/method.hpp"

#include <memory>

namespace eigenscope::train {

// Their parameters are declared in core/spec/methods.cpp.
std::unique_ptr<Method> make_contrastive(const MethodSetup& setup);
std::unique_ptr<Method> make_data_augmentation(const MethodSetup& setup);
std::unique_ptr<Method> make_head_only(const MethodSetup& setup);
std::unique_ptr<Method> make_interpolation(const MethodSetup& setup);
std::unique_ptr<Method> make_linear_probing(const MethodSetup& setup);
std::unique_ptr<Method> make_lora(const MethodSetup& setup);
std::unique_ptr<Method> make_mixout(const MethodSetup& setup);
std::unique_ptr<Method> make_prefix_tuning(const MethodSetup& setup);
std::unique_ptr<Method> make_prompt_tuning(const MethodSetup& setup);
std::unique_ptr<Method> make_r3f(const MethodSetup& setup);
std::unique_ptr<Method> make_reinit(const MethodSetup& setup);
std::unique_ptr<Method> make_repina_identity(const MethodSetup& setup);
std::unique_ptr<Method> make_repina_mlp(const MethodSetup& setup);
std::unique_ptr<Method> make_weight_consolidation(const MethodSetup& setup);

} // namespace eigenscope::train
