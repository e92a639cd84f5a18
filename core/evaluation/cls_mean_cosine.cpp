#include "core/analysis/measures/centres.hpp"
#include "core/evaluation/evaluation.hpp"

namespace eigenscope::evaluation {
namespace {

std::vector<Result> cosines_of_poolings(const Inputs& inputs) {
    std::vector<Result> results;
    for (const auto& [name, split] : inputs.snapshot) {
        results.push_back({name, {{"cls_mean_cosine", analysis::mean_cosine(split.set.cls, split.set.mean)}}});
    }
    return results;
}

} // namespace

Evaluation declare_cls_mean_cosine() {
    return {.name = "cls_mean_cosine",
            .value_names = "{quantity}",
            .meaning = "How alike a text's two vectors are after fine-tuning.",
            .quantities = {{"cls_mean_cosine", "Cosine of [CLS] and [MEAN]", analysis::Better::neither,
                            "The mean over rows of the cosine between the top layer's [CLS] and [MEAN] vectors."}},
            .compute = cosines_of_poolings};
}

} // namespace eigenscope::evaluation
