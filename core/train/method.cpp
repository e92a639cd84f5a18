#include "core/train/method.hpp"

#include "core/spec/methods.hpp"
#include "core/train/methods/methods.hpp"

#include <map>

namespace eigenscope::train {

std::unique_ptr<Method> make_method(const std::string& name, const MethodSetup& setup) {
    static const std::map<std::string, std::unique_ptr<Method> (*)(const MethodSetup&)> makers = {
        {"std", [](const MethodSetup&) { return std::make_unique<Method>(); }},
        {"repina-i", make_repina_identity},
        {"repina-mlp", make_repina_mlp},
        {"wc", make_weight_consolidation},
        {"r3f", make_r3f},
        {"reinit", make_reinit},
        {"da", make_data_augmentation},
        {"scl", make_contrastive},
        {"lp-ft", make_linear_probing},
        {"mixout", make_mixout},
        {"wise-ft", make_interpolation},
        {"head-only", make_head_only},
        {"lora", make_lora},
        {"prefix", make_prefix_tuning},
        {"prompt", make_prompt_tuning},
    };
    return makers.at(spec::find_method(name).debias.empty() ? name : "std")(setup);
}

} // namespace eigenscope::train
