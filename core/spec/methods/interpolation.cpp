#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> interpolation_parameters(const ModelConfig& model) {
    // The curve is extrapolated from the kept weights, so `mix` has a minimum that leaves enough of the tuning in them.
    return {{.name = "mix",
             .help = "Share of the fine-tuned weights in the final model; the pre-trained weights make up the rest",
             .default_value = 0.5,
             .minimum = 0.05,
             .maximum = 1},
            {.name = "points",
             .help = "Number of mixes, from pre-trained (0) to fine-tuned (1), that are scored for the interpolation "
                     "curve. For pairs, where each mix may embed a whole corpus, the default is 3",
             .kind = ValueKind::integer,
             .default_value = model.embeds ? 3 : 11,
             .minimum = 2,
             .maximum = 101}};
}

} // namespace

Method declare_interpolation() {
    return {.name = "wise-ft",
            .title = "WiSE-FT",
            .aim = Aim::retention,
            .gist = "Averages old and new weights",
            .summary = "Fine-tunes as usual, then averages the fine-tuned and the pre-trained weights, and scores a "
                       "range of such mixes",
            .updates_plainly = true,
            .parameters = interpolation_parameters};
}

} // namespace eigenscope::spec
