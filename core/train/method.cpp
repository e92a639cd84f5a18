#include "core/train/method.hpp"

#include "core/spec/methods.hpp"

#include <array>

namespace eigenscope::train {

#define METHOD(name) std::unique_ptr<Method> make_##name(const MethodSetup& setup);
#include "core/spec/methods/list.inc"
#undef METHOD

std::unique_ptr<Method> make_method(const std::string& name, const MethodSetup& setup) {
    constexpr std::array makers = {
#define METHOD(name) make_##name,
#include "core/spec/methods/list.inc"
#undef METHOD
    };
    return makers.at(&spec::find_method(name) - spec::methods().data())(setup);
}

} // namespace eigenscope::train
