#include "core/model/families/families.hpp"

#include <map>

namespace eigenscope::model {

Network declare_network(const Scope& root) {
    static const std::map<std::string, Network (*)(const Scope&)> families = {
        {"bart", declare_bart},
        {"bert", declare_bert},
        {"deberta", declare_deberta},
        {"deberta-v2", declare_deberta_v2},
        {"distilbert", declare_distilbert},
        {"electra", declare_electra},
        {"roberta", declare_roberta},
    };
    return families.at(root.config().family)(root);
}

} // namespace eigenscope::model
