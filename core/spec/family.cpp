#include "core/spec/families/shared.hpp"

#include <algorithm>
#include <stdexcept>

namespace eigenscope::spec {

const std::vector<Family>& families() {
    static const std::vector<Family> all = {
#define FAMILY(name) declare_##name(),
#include "core/spec/families/list.inc"
#undef FAMILY
    };
    return all;
}

const Family& family_of(const ModelConfig& config) {
    const auto found = std::ranges::find(families(), config.family, &Family::model_type);
    if (found == families().end()) {
        throw std::logic_error("no family has the model type " + config.family);
    }
    return *found;
}

std::string_view family_type(std::string_view model_type) {
    for (const auto prefix : {mean_pooled_prefix, offset_head_prefix}) {
        if (model_type.starts_with(prefix)) {
            return model_type.substr(prefix.size());
        }
    }
    return model_type;
}

} // namespace eigenscope::spec
