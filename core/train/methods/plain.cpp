#include "core/train/method.hpp"

namespace eigenscope::train {

std::unique_ptr<Method> make_plain(const MethodSetup& /*setup*/) {
    return std::make_unique<Method>();
}

std::unique_ptr<Method> make_reweight(const MethodSetup& /*setup*/) {
    return std::make_unique<Method>();
}

std::unique_ptr<Method> make_poe(const MethodSetup& /*setup*/) {
    return std::make_unique<Method>();
}

} // namespace eigenscope::train
