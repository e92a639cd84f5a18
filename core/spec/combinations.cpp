#include "core/spec/combinations.hpp"

#include "core/base/error.hpp"

#include <algorithm>

namespace eigenscope::spec {
namespace {

using Names = std::vector<std::string_view>;

/// No method of `firsts` can be combined with a method of `seconds`.
struct Clash {
    Names firsts;
    Names seconds;
    /// A format string in which {0} and {1} stand for the two methods' names.
    std::string_view reason;
    /// An optional test that limits the clash to certain settings of the two methods.
    bool (*applies)(const ModelConfig&, const Values& first, const Values& second) = nullptr;
};

bool trains_no_block(const ModelConfig& /*model*/, const Values& /*other*/, const Values& head_only) {
    return integer_of(head_only, "layers") == 0;
}

bool freezes_regularised_layer(const ModelConfig& model, const Values& repina, const Values& head_only) {
    return choice_of(repina, "pooling") != "pooler" &&
           integer_of(repina, "layer") <= model.layers - integer_of(head_only, "layers");
}

bool freezes_redrawn_block(const ModelConfig& /*model*/, const Values& reinit, const Values& head_only) {
    return integer_of(head_only, "layers") < integer_of(reinit, "layers");
}

bool regularises_tokens(const ModelConfig& /*model*/, const Values& repina, const Values& /*other*/) {
    return choice_of(repina, "pooling") == "tokens";
}

const std::vector<Clash>& clashes() {
    static const Names repinas = {"repina-i", "repina-mlp"};
    static const Names adapters = {"lora", "prefix", "prompt"};
    static const std::vector<Clash> all = {
        {{"wc", "mixout"}, adapters, "{1} freezes the pre-trained weights, so {0} would have none to hold back"},
        {{"reinit"}, adapters, "{1} would freeze the blocks that {0} reinitialises"},
        {{"head-only"}, adapters, "each of them says which weights are trained"},
        {{"prefix"}, {"prompt"}, "a saved adapter holds only one kind of learned tokens"},
        {{"wise-ft"}, {"prefix", "prompt"}, "the learned tokens of {1} have no pre-trained values to mix in"},
        {{"wc", "wise-ft"}, {"reinit"}, "{0} would pull the fresh blocks back to the weights that {1} discards"},
        {{"wc", "wise-ft"},
         {"head-only"},
         "{1} with layers = 0 freezes every block, so {0} would have none to act on; raise its layers",
         trains_no_block},
        {repinas,
         {"head-only"},
         "{1} freezes every block up to the one that {0} regularises; raise its layers",
         freezes_regularised_layer},
        {{"reinit"},
         {"head-only"},
         "{1} would freeze a block that {0} reinitialises; raise its layers",
         freezes_redrawn_block},
        {repinas,
         {"prompt"},
         R"(the learned tokens of {1} have no pre-trained vectors; give {0} pooling = "cls" or "mean")",
         regularises_tokens}};
    return all;
}

bool concerns(const Clash& clash, const std::string& first, const std::string& second) {
    return std::ranges::count(clash.firsts, first) > 0 && std::ranges::count(clash.seconds, second) > 0;
}

std::string reason_text(const Clash& clash, const std::string& first, const std::string& second) {
    return fmt::format(fmt::runtime(clash.reason), first, second);
}

} // namespace

std::string why_not_combined(const std::string& method, const std::string& companion) {
    if (const auto& debias = find_method(companion).debias; !debias.empty()) {
        return fmt::format(R"(it is short for debias = "{}", which any [[method]] takes)", debias);
    }
    if (companion == methods().front().name) {
        return "it is plain fine-tuning, which every method builds on";
    }
    if (companion == method) {
        return "a method applies once";
    }
    for (const auto& clash : clashes()) {
        for (const auto& [first, second] : {std::pair(method, companion), {companion, method}}) {
            if (clash.applies == nullptr && concerns(clash, first, second)) {
                return reason_text(clash, first, second);
            }
        }
    }
    return {};
}

void check_combination(const ModelConfig& model, const std::string& method, const Values& parameters,
                       const MethodValues& with) {
    const auto refuse = [](const std::string& first, const std::string& second, const std::string& reason) {
        throw InputError("{} cannot go with {}: {}", first, second, reason);
    };
    for (const auto& [companion, values] : with) {
        if (const auto reason = why_not_combined(method, companion); !reason.empty()) {
            refuse(companion, method, reason);
        }
    }
    auto all = with;
    all[method] = parameters;
    for (const auto& clash : clashes()) {
        for (const auto& [first, first_values] : all) {
            for (const auto& [second, second_values] : all) {
                if (concerns(clash, first, second) &&
                    (clash.applies == nullptr || clash.applies(model, first_values, second_values))) {
                    refuse(first, second, reason_text(clash, first, second));
                }
            }
        }
    }
}

} // namespace eigenscope::spec
