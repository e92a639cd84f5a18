#include "core/spec/methods.hpp"

#include "core/base/named.hpp"

namespace eigenscope::spec {

#define METHOD(name) Method declare_##name();
#include "core/spec/methods/list.inc"
#undef METHOD

const std::vector<Method>& methods() {
    static const std::vector<Method> declared = {
#define METHOD(name) declare_##name(),
#include "core/spec/methods/list.inc"
#undef METHOD
    };
    return declared;
}

const Method& find_method(std::string_view name) {
    return find_named(methods(), "method", name);
}

Values resolve_method(const Method& method, const ModelConfig& model, const Values& given) {
    auto resolved = resolve(method.parameters(model), given);
    if (method.settle) {
        method.settle(model, given, resolved);
    }
    return resolved;
}

} // namespace eigenscope::spec
