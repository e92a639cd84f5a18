#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> interpolation_parameters(const ModelConfig& /*model*/) {
    // The curve is extrapolated from the kept weights, which a smaller share would leave too little of the tuning in.
    return {{.name = "mix",
             .help = "The tuned weights' share in the model that is kept and scored",
             .default_value = 0.5,
             .minimum = 0.05,
             .maximum = 1},
            {.name = "points",
             .help = "Shares from 0 to 1 that the curve is scored at",
             .kind = ValueKind::integer,
             .default_value = 11,
             .minimum = 2,
             .maximum = 101}};
}

} // namespace

Method declare_interpolation() {
    return {.name = "wise-ft",
            .title = "WiSE-FT",
            .summary = "Interpolates between the pre-trained and the tuned weights, and scores the whole path",
            .parameters = interpolation_parameters};
}

} // namespace eigenscope::spec
