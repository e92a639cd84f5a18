#include "core/model/network.hpp"

#include <algorithm>

namespace eigenscope::model {

std::vector<Linear*> Network::query_and_value_layers() const {
    std::vector<Linear*> layers;
    for (const auto& block : blocks) {
        std::ranges::copy(block.attention.projections->query_and_value_layers(), std::back_inserter(layers));
        if (block.cross_attention) {
            std::ranges::copy(block.cross_attention->projections->query_and_value_layers(), std::back_inserter(layers));
        }
    }
    return layers;
}

} // namespace eigenscope::model
